import { isEmpty } from "../../json/values.js";
import { parseNounKey, singularizeLastWord, splitNormalizedWords } from "../../language/nouns.js";
import { RESPONSE_METADATA_FIELD_PATTERN } from "../../language/output-names.js";
import { NEXT_PAGE_FIELD_PATTERN, normalizeFieldName, TOTAL_FIELD_PATTERN } from "../../language/paging-names.js";
import { ITEMS_FIELD_PATTERN } from "../../language/response-names.js";
import { hasMatch } from "../../language/word-list.js";
import type { Envelope } from "../../model/http.js";
import type { Definitions, Schema } from "../../model/schema.js";
import { isIdField } from "../../schema/summary-fields.js";
import { getObjectSchema, getPrimaryVariant, getSchemaProperties, getSchemaVariants } from "../../schema/variants.js";
import { hasListVerb, hasTrailingIdentifier, type ParsedRoute } from "./route.js";

const MIN_COMPARED_FIELDS = 2;
/** The number of non-array fields that a list wrapper can have. */
const MAX_SCALAR_FIELDS = { withId: 1, withoutId: 2 };
const MAX_WRAPPER_DEPTH = 3;
const MAX_WRAPPER_FIELDS = 4;
/** An object with more fields is a record, even if it has a field such as `total`. */
const MAX_PAGE_FIELDS = 9;
/** The share of each record type's fields that the other must have for the two to be the same type. */
const MIN_SHARED_FIELD_RATIOS = { smaller: 0.8, larger: 0.5 };

/** The shape of an operation's response after envelopes and wrappers are removed. */
export interface OutputShape {
  /** The path of the items array in the payload. Undefined if the response is not known to be a list. */
  items?: string[];
  /** The path of a single record in the payload. Empty if the record is not wrapped. */
  wrapper: string[];
  /** The schema of the record, or of one list item. */
  recordSchema?: Schema;
  /** The properties of `recordSchema`. */
  fields: Record<string, Schema>;
}

export function inferOutputShape(
  route: ParsedRoute,
  envelope: Envelope | undefined,
  isPaged: boolean,
  definitions: Definitions,
): OutputShape {
  let schema = route.operation.output.schema;
  for (const key of envelope?.data ?? []) schema = getObjectSchema(schema, definitions)?.properties[key];
  const routeNoun = singularizeLastWord(route.segments.at(-1)?.words);
  const getFields = (recordSchema?: Schema): OutputShape["fields"] => getSchemaProperties(recordSchema, definitions);
  // A 201 or 202 response with an id is a single record, even if it contains an array.
  const isCreatedRecord =
    route.operation.output.outcome !== undefined && Object.keys(getFields(schema)).some(isIdField);
  const isItem = isCreatedRecord || (hasTrailingIdentifier(route) && !route.command);
  const wrapper: string[] = [];

  for (let depth = 0; depth < MAX_WRAPPER_DEPTH && schema; depth++) {
    const variants = getSchemaVariants(schema, definitions).filter((variant) => variant.type !== "null");
    const [firstVariant] = variants;
    if (firstVariant && variants.every((variant) => variant.type === "array"))
      return { items: wrapper, wrapper: [], recordSchema: firstVariant.items, fields: getFields(firstVariant.items) };
    const members = Object.entries(getFields(schema)).filter(
      ([name]) => !RESPONSE_METADATA_FIELD_PATTERN.test(normalizeFieldName(name)) || parseNounKey(name) === routeNoun,
    );
    const arrayMembers = members.filter(([, member]) => getPrimaryVariant(member, definitions).type === "array");
    const names = members.map(([name]) => normalizeFieldName(name));
    const hasPagingFields = hasMatch(names, NEXT_PAGE_FIELD_PATTERN) || hasMatch(names, TOTAL_FIELD_PATTERN);
    const hasListName = ([name]: [string, Schema]): boolean =>
      ITEMS_FIELD_PATTERN.test(normalizeFieldName(name)) ||
      singularizeLastWord(splitNormalizedWords(name)) === routeNoun;
    const hasId = members.some(([name]) => isIdField(name));
    const hasFewOtherFields = members.length - arrayMembers.length <= MAX_SCALAR_FIELDS[hasId ? "withId" : "withoutId"];
    const hasListShape =
      (hasPagingFields && members.length <= MAX_PAGE_FIELDS) || (hasFewOtherFields && arrayMembers.length === 1);
    const isList = isPaged || (!isItem && (hasListShape || hasListVerb(route)));
    const namedArrays = arrayMembers.filter(hasListName);
    const listMember =
      arrayMembers.length === 1 ? arrayMembers[0] : namedArrays.length === 1 ? namedArrays[0] : undefined;
    if (listMember && isList && (hasListName(listMember) || hasFewOtherFields || hasPagingFields)) {
      const { items } = getPrimaryVariant(listMember[1], definitions);
      return { items: [...wrapper, listMember[0]], wrapper: [], recordSchema: items, fields: getFields(items) };
    }
    const objectMembers = members.filter(([, member]) => !isEmpty(getFields(member)));
    const canBeWrapper = members.length <= MAX_WRAPPER_FIELDS && !hasId;
    const wrappedMember =
      members.length === 1
        ? objectMembers[0]
        : objectMembers.find(([name]) => canBeWrapper && ITEMS_FIELD_PATTERN.test(normalizeFieldName(name)));
    if (!wrappedMember) break;
    wrapper.push(wrappedMember[0]);
    schema = wrappedMember[1];
  }
  return { wrapper, recordSchema: schema, fields: getFields(schema) };
}

/** Whether `a` and `b` have the same `$ref` or mostly the same field names. */
export function isSameRecordType(a: OutputShape, b: OutputShape): boolean {
  if (a.recordSchema?.$ref !== undefined && a.recordSchema.$ref === b.recordSchema?.$ref) return true;
  const [namesA, namesB] = [Object.keys(a.fields), Object.keys(b.fields)];
  const smallerCount = Math.min(namesA.length, namesB.length);
  const sharedCount = namesA.filter((name) => Object.hasOwn(b.fields, name)).length;
  return (
    smallerCount >= MIN_COMPARED_FIELDS &&
    sharedCount >= MIN_SHARED_FIELD_RATIOS.smaller * smallerCount &&
    sharedCount >= MIN_SHARED_FIELD_RATIOS.larger * Math.max(namesA.length, namesB.length)
  );
}
