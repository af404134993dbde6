import { omitIfEmpty, omitUndefined } from "../../json/values.js";
import {
  AFTER_INPUT_PATTERN,
  AMBIGUOUS_INPUT_PATTERN,
  BEFORE_INPUT_PATTERN,
  NEXT_PAGE_FIELD_PATTERN,
  NEXT_PAGE_HEADER_PATTERN,
  normalizeFieldName,
  OFFSET_INPUT_PATTERN,
  PAGE_INPUT_PATTERN,
  PAGE_SIZE_INPUT_PATTERN,
  PAGING_CONTAINER_PATTERN,
  SIZE_INPUT_PATTERN,
  TOKEN_INPUT_PATTERN,
} from "../../language/paging-names.js";
import {
  DOCUMENTED_DEFAULT_PATTERN,
  DOCUMENTED_MAXIMUM_PATTERN,
  FIRST_PAGE_NUMBER_TEXT_PATTERN,
  FIRST_PAGE_TEXT_PATTERN,
  LAST_ID_INPUT_PATTERN,
  LAST_ID_TEXT_PATTERN,
  MEASUREMENT_TEXT_PATTERN,
  NESTED_PAGING_FIELD_PATTERN,
  NUMERIC_TEXT_PATTERN,
  PAGING_OBJECT_PATTERN,
  PAGING_TEXT_PATTERN,
  TOKEN_CAPABLE_INPUT_PATTERN,
  TOKEN_TEXT_PATTERN,
  ZERO_BASED_TEXT_PATTERN,
} from "../../language/paging-text.js";
import type { Operation } from "../../model/catalog.js";
import type { Paging } from "../../model/plan.js";
import type { Definitions, Schema } from "../../model/schema.js";
import { getObjectSchema, getPrimaryVariant, getSchemaProperties, type SchemaVariant } from "../../schema/variants.js";

interface PagingInput {
  path: string[];
  name: string;
  variant: SchemaVariant;
  isRequired: boolean;
}

const MAX_NESTING_DEPTH = 2;
/** A maximum of this size only states the range of the integer type. */
const MAX_INT32 = 2 ** 31 - 1;

/** Infers paging from the names and types of the operation's inputs and response fields. */
export function inferPaging(operation: Operation, definitions: Definitions): Paging | undefined {
  const candidates = listPagingCandidates(operation, definitions);
  const sortedCandidates = candidates.toSorted((a, b) => Number(isAmbiguous(a)) - Number(isAmbiguous(b)));
  const filterInputs = (pattern: RegExp): PagingInput[] =>
    sortedCandidates.filter((input) => pattern.test(input.name) && isPagingInput(input, candidates));
  const sizeInputs = filterInputs(SIZE_INPUT_PATTERN).filter(
    (input) => isNumeric(input) || (!input.variant.enum && !isAmbiguous(input)),
  );
  const isToken = ({ name, variant }: PagingInput): boolean =>
    variant.type === "string" &&
    (TOKEN_TEXT_PATTERN.test(variant.description ?? "") ||
      (!NUMERIC_TEXT_PATTERN.test([variant.description, variant.pattern, variant.default, variant.examples].join()) &&
        listResponseFields(operation.output.schema, definitions).some(
          (field) => field.name.replace(/^next/, "") === name && field.type === "string",
        )));
  const page = filterInputs(PAGE_INPUT_PATTERN).find(
    (input) => isNumeric(input) || (input.variant.type === "string" && sizeInputs.length > 0),
  );
  const offset = filterInputs(OFFSET_INPUT_PATTERN).find((input) => isNumeric(input) || !isAmbiguous(input));
  const token = filterInputs(TOKEN_INPUT_PATTERN).find(
    ({ variant, name }) => variant.type !== "boolean" && name !== "after",
  );
  const styles: [Paging["style"], PagingInput | undefined][] = [
    ["token", token ?? filterInputs(TOKEN_CAPABLE_INPUT_PATTERN).find(isToken)],
    ["page", page],
    ["offset", offset],
    ["after", filterInputs(AFTER_INPUT_PATTERN)[0]],
    ["token", filterInputs(/^after$/)[0]],
  ];
  // A token that is required on the first call comes from another operation, so the caller must supply it.
  const isCallerSupplied = ({ isRequired, variant }: PagingInput): boolean =>
    isRequired && variant.default === undefined && !FIRST_PAGE_TEXT_PATTERN.test(variant.description ?? "");
  const [style = "token", position] =
    styles.find(([style, input]) => input && !(style === "token" && isCallerSupplied(input))) ?? [];
  if (!position && sizeInputs.length === 0) return undefined;
  const createPaging = (pagingStyle: Paging["style"], input: PagingInput | undefined): Paging => {
    const paging = buildPaging(pagingStyle, input, selectSize(pagingStyle, sizeInputs), operation, definitions);
    const beforeInput =
      paging.style === "after" ? candidates.find(({ name }) => BEFORE_INPUT_PATTERN.test(name)) : undefined;
    return beforeInput?.path.length === 1 ? { ...paging, descendingPosition: beforeInput.path[0] } : paging;
  };
  // The two styles cannot be combined. Offset is preferred because it is independent of the page size.
  const hasBothStyles = style === "page" && offset && !page?.isRequired && !isAmbiguous(offset);
  return hasBothStyles && sizeInputs.some(({ name }) => !PAGE_SIZE_INPUT_PATTERN.test(name))
    ? { ...createPaging("offset", offset), alternative: createPaging("page", page) }
    : createPaging(style, position);
}

function isAmbiguous({ name }: PagingInput): boolean {
  return AMBIGUOUS_INPUT_PATTERN.test(name);
}

function isNumeric({ variant }: PagingInput): boolean {
  return variant.type === "integer" || variant.type === "number";
}

/** Selects among `sizeInputs` by `style`: `per_page` for a page number, `limit` for an offset. */
function selectSize(style: Paging["style"], sizeInputs: PagingInput[]): PagingInput | undefined {
  const matchesStyle = ({ name }: PagingInput): boolean => PAGE_SIZE_INPUT_PATTERN.test(name) === (style !== "offset");
  return sizeInputs.find((size) => matchesStyle(size) && !isAmbiguous(size)) ?? sizeInputs[0];
}

function buildPaging(
  style: Paging["style"],
  position: PagingInput | undefined,
  size: PagingInput | undefined,
  operation: Operation,
  definitions: Definitions,
): Paging {
  const isNumbered = style === "page" || style === "offset";
  const isSizeTotal = size?.name === "top";
  const hasDeclaredNext =
    style === "token" && (position || isSizeTotal) && hasNextPageField(operation, position?.name, definitions);
  // If the response declares no token, these inputs usually take the id of the last item.
  const isLastIdCursor =
    position !== undefined &&
    style === "token" &&
    !hasDeclaredNext &&
    (LAST_ID_INPUT_PATTERN.test(position.name) || LAST_ID_TEXT_PATTERN.test(position.variant.description ?? ""));
  return omitUndefined({
    style: isLastIdCursor ? "after" : style,
    position: position?.path,
    first: position && isNumbered ? inferFirstPosition(position.variant) : undefined,
    size: size?.path,
    defaultSize: size && inferSize(size.variant, "default", DOCUMENTED_DEFAULT_PATTERN),
    maxSize: size && inferSize(size.variant, "maximum", DOCUMENTED_MAXIMUM_PATTERN),
    declaresNext: hasDeclaredNext || undefined,
    isSizeTotal: isSizeTotal || undefined,
    takesText: (position && isNumbered && !isNumeric(position)) || undefined,
    required: listRequiredPagingInputs(position?.isRequired, size?.isRequired),
  });
}

function hasNextPageField({ output }: Operation, positionName: string | undefined, definitions: Definitions): boolean {
  const isNextField = ({ name }: { name: string }): boolean =>
    NEXT_PAGE_FIELD_PATTERN.test(name) || name.replace(/^next/, "") === positionName;
  const isNextHeader = (name: string): boolean =>
    name === "link" || NEXT_PAGE_HEADER_PATTERN.test(normalizeFieldName(name));
  return listResponseFields(output.schema, definitions).some(isNextField) || (output.headers ?? []).some(isNextHeader);
}

/** Returns the fields of `schema` and of its nested paging objects, with normalized names. */
function listResponseFields(
  schema: Schema | undefined,
  definitions: Definitions,
  depth = 0,
): { name: string; type?: string }[] {
  return Object.entries(getSchemaProperties(schema, definitions)).flatMap(([key, field]) => [
    { name: normalizeFieldName(key), type: getPrimaryVariant(field, definitions).type },
    ...(depth < MAX_NESTING_DEPTH && PAGING_CONTAINER_PATTERN.test(normalizeFieldName(key))
      ? listResponseFields(field, definitions, depth + 1)
      : []),
  ]);
}

export function listRequiredPagingInputs(isPositionRequired = false, isSizeRequired = false): Paging["required"] {
  return omitIfEmpty([
    ...(isPositionRequired ? ["position" as const] : []),
    ...(isSizeRequired ? ["size" as const] : []),
  ]);
}

/** An ambiguous name qualifies by its description or, without one, if `candidates` has another paging input. */
function isPagingInput(candidate: PagingInput, candidates: PagingInput[]): boolean {
  const { name, variant } = candidate;
  const { format = "", description = "" } = variant;
  if (/date|time/.test(format)) return false;
  if (!isAmbiguous(candidate)) return true;
  if (description !== "") return PAGING_TEXT_PATTERN.test(description) && !MEASUREMENT_TEXT_PATTERN.test(description);
  const patterns = [PAGE_INPUT_PATTERN, OFFSET_INPUT_PATTERN, TOKEN_INPUT_PATTERN, SIZE_INPUT_PATTERN];
  const siblings = candidates.filter((sibling) => patterns.some((pattern) => pattern.test(sibling.name)));
  const isCounterpart = (sibling: PagingInput): boolean =>
    SIZE_INPUT_PATTERN.test(name) !== SIZE_INPUT_PATTERN.test(sibling.name) && [candidate, sibling].every(isNumeric);
  return siblings.some((sibling) => !isAmbiguous(sibling) || isCounterpart(sibling));
}

function listPagingCandidates({ inputs, binding }: Operation, definitions: Definitions): PagingInput[] {
  const listMembers = (schema: Schema, path: string[], isRequired: boolean): PagingInput[] => {
    const object = getObjectSchema(schema, definitions);
    return Object.entries(object?.properties ?? {}).flatMap(([field, property]) =>
      createCandidates(field, property, [...path, field], isRequired && (object?.required?.includes(field) ?? false)),
    );
  };
  const createCandidates = (name: string, schema: Schema, path: string[], isRequired: boolean): PagingInput[] => {
    const variant = getPrimaryVariant(schema, definitions);
    const isPagingObject =
      variant.type === "object" &&
      path.length <= MAX_NESTING_DEPTH &&
      PAGING_OBJECT_PATTERN.test(normalizeFieldName(name));
    return isPagingObject
      ? listMembers(schema, path, isRequired).map((member) => ({ ...member, name: qualifyMemberName(member.name) }))
      : [{ path, name: normalizeFieldName(name), variant, isRequired }];
  };
  return inputs.flatMap(({ key, name, role, required, schema }): PagingInput[] => {
    if (role === "identifier") return [];
    if (role === "payload") return listMembers(schema, [key], true);
    const isHeader = binding.parameters?.[key]?.in === "header";
    const baseName = isHeader ? name.replace(/^x-(\w+-(?=continuation|max))?/i, "") : name;
    return createCandidates(baseName, schema, [key], required);
  });
}

/** Inside a paging object, a short name is not ambiguous. */
function qualifyMemberName(name: string): string {
  return NESTED_PAGING_FIELD_PATTERN.test(name) ? `page${name}` : name;
}

function inferFirstPosition({ default: defaultValue, minimum, description = "" }: SchemaVariant): number | undefined {
  const documentedValue = FIRST_PAGE_NUMBER_TEXT_PATTERN.exec(description)?.slice(1).find(Boolean);
  // `minimum: 0` often means only "non-negative", so it does not determine the first page number.
  const firstPosition =
    documentedValue ??
    (ZERO_BASED_TEXT_PATTERN.test(description) ? 0 : (defaultValue ?? (minimum === 1 ? 1 : undefined)));
  return /^[01]$/.test(String(firstPosition)) ? Number(firstPosition) : undefined;
}

/** Returns the schema's `keyword`, falling back to the number that `pattern` captures in its description. */
function inferSize(variant: SchemaVariant, keyword: "default" | "maximum", pattern: RegExp): number | undefined {
  return parsePositiveInteger(variant[keyword]) ?? parsePositiveInteger(pattern.exec(variant.description ?? "")?.[1]);
}

function parsePositiveInteger(value: unknown): number | undefined {
  return Number(value) > 0 && Number(value) < MAX_INT32 ? Math.floor(Number(value)) : undefined;
}
