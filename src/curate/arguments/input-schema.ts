import { BODY_INPUT_KEY } from "../../http/body.js";
import { isEmpty, omitIfEmpty, omitUndefined } from "../../json/values.js";
import type { ObjectSchema, Schema } from "../../model/schema.js";
import type { Tool } from "../../model/tool.js";
import { addSupplierHints, SEARCH_HINT } from "../../plan/listing.js";
import { createPortableSchema } from "../../schema/portable-schema.js";
import type { ToolCandidate } from "../candidate.js";
import { type Argument, findUnusedName, hasArgument } from "./argument.js";
import { summarizeDescription } from "./argument-description.js";
import { getCommonOptionNames } from "./common-options.js";
import { createControlArguments } from "./controls.js";

/** Some clients strip descriptions, and then nested fields, from schemas of 4,000 bytes or more. */
const MAX_HINTED_BYTES = 3900;
const MAX_SCHEMA_BYTES = 3600;
/** The target schema size for a large source. Only the first `TARGET_LEVEL_COUNT` levels are used to reach it. */
const LARGE_SOURCE_TARGET_BYTES = 1500;
const TARGET_LEVEL_COUNT = 4;
const MAX_LISTED_COMMON_OPTIONS = 3;

interface DetailLevel {
  depth: number;
  maxEnumValues: number;
  /** The description length limits for an argument and for a nested field. */
  maxDescriptionChars: [number, number];
}

const DETAIL_LEVELS: DetailLevel[] = [
  { depth: 4, maxEnumValues: 40, maxDescriptionChars: [240, 120] },
  { depth: 3, maxEnumValues: 25, maxDescriptionChars: [110, 60] },
  { depth: 2, maxEnumValues: 20, maxDescriptionChars: [100, 0] },
  { depth: 1, maxEnumValues: 15, maxDescriptionChars: [80, 0] },
  { depth: 0, maxEnumValues: 12, maxDescriptionChars: [45, 0] },
  { depth: 0, maxEnumValues: 8, maxDescriptionChars: [0, 0] },
];

const LAST_LEVEL = DETAIL_LEVELS.length - 1;

type InputSchemaFields = Pick<Tool, "inputSchema" | "spread" | "abridged" | "controls">;

/** Builds the most detailed schema that fits the size limit. Calls still accept omitted arguments and fields. */
export function buildInputSchema(
  candidate: ToolCandidate,
  name: string,
  isLargeSource: boolean,
  suppliers: Tool["suppliers"],
): InputSchemaFields {
  const commonOptionNames = getCommonOptionNames(candidate.source);
  const listedArguments = candidate.args.filter(({ role }) => role !== "paging");
  const isLowPriority = ({ name, required, role, schema }: Argument): boolean =>
    !required && ((role === "option" && commonOptionNames.has(name)) || schema.deprecated === true);
  const lowPriorityCount = listedArguments.filter(isLowPriority).length;
  const controls = createControlArguments(candidate, listedArguments);
  const overflowName = findUnusedName(candidate, "more_arguments");

  function renderSchema(level: number, overflowArguments: Argument[]): ObjectSchema {
    const topLevelArguments = listedArguments.filter((argument) => !overflowArguments.includes(argument));
    const entries: [string, Schema][] = [];
    let byteCount = 0;
    for (const argument of topLevelArguments) {
      const argumentLevel = isLowPriority(argument) && isLargeSource ? LAST_LEVEL : level;
      const schema = buildArgumentSchema(argument, argumentLevel, candidate, name);
      entries.push([argument.name, schema]);
      byteCount += JSON.stringify(schema).length;
      // This level will be discarded. Rendering every wide argument in depth would take quadratic time.
      if (byteCount > MAX_SCHEMA_BYTES && level < LAST_LEVEL) break;
    }
    const properties = Object.fromEntries(entries);
    if (overflowArguments.length > 0) {
      const names = overflowArguments.map((argument) => argument.name).join(", ");
      const description = names.length < 600 ? `Any of: ${names}.` : `${overflowArguments.length} more${SEARCH_HINT}.`;
      properties[overflowName] = { type: "object", description };
    }
    const requiredNames = topLevelArguments.filter(isEnforced).map((argument) => argument.name);
    const allProperties = { ...properties, ...controls.properties };
    return omitUndefined({ type: "object", properties: allProperties, required: omitIfEmpty(requiredNames) });
  }

  let overflowArguments = listedArguments.filter(
    (argument) => argument.hints?.isMinor || (lowPriorityCount > MAX_LISTED_COMMON_OPTIONS && isLowPriority(argument)),
  );
  let level = isLargeSource ? 1 : 0;
  let inputSchema = renderSchema(level, overflowArguments);
  const countBytes = (schema: Schema): number => Buffer.byteLength(JSON.stringify(schema));
  const isOverLimit = (maxBytes: number): boolean =>
    countBytes(inputSchema) > maxBytes ||
    (!isEmpty(suppliers) && countBytes(addSupplierHints({ inputSchema, suppliers }, () => true)) > MAX_HINTED_BYTES);
  const getMaxBytes = (): number =>
    isLargeSource && level < TARGET_LEVEL_COUNT - 1 ? LARGE_SOURCE_TARGET_BYTES : MAX_SCHEMA_BYTES;
  while (level < LAST_LEVEL && isOverLimit(getMaxBytes())) inputSchema = renderSchema(++level, overflowArguments);
  const movableArguments = listedArguments
    .filter((argument) => argument.role !== "dispatch" && !overflowArguments.includes(argument))
    .sort((a, b) => Number(b.required) - Number(a.required));
  while (movableArguments.length > 0 && isOverLimit(MAX_SCHEMA_BYTES)) {
    overflowArguments = [...movableArguments.splice(Math.floor(movableArguments.length * 0.8)), ...overflowArguments];
    inputSchema = renderSchema(level, overflowArguments);
  }

  const isAbridged = (argument: Argument): boolean =>
    level > 0 &&
    JSON.stringify(buildArgumentSchema(argument, 0, candidate, name)) !==
      JSON.stringify(inputSchema.properties[argument.name]);
  const abridgedNames = listedArguments
    .filter(({ role, isDescriptionOverridden }) => role !== "dispatch" && !isDescriptionOverridden)
    .filter((argument) => overflowArguments.includes(argument) || isAbridged(argument))
    .map((argument) => argument.name);
  const wrapperNames = candidate.wrapperNames.filter((wrapper) => !hasArgument(candidate, wrapper));
  if (overflowArguments.length > 0) wrapperNames.push(overflowName);
  return omitUndefined({
    inputSchema,
    spread: omitIfEmpty(wrapperNames),
    abridged: omitIfEmpty(abridgedNames),
    controls: controls.names,
  });
}

/** Under `validation: lenient`, a call may omit what the spec requires, except an identifier or the whole body. */
function isEnforced({ required, usage, inputPath, role }: Argument): boolean {
  return required && (!usage?.isLenient || role === "identifier" || inputPath === BODY_INPUT_KEY);
}

function buildArgumentSchema(argument: Argument, level: number, candidate: ToolCandidate, toolName: string): Schema {
  const { name, note, role, isDescriptionOverridden } = argument;
  if (role === "dispatch")
    return omitUndefined({ ...argument.schema, description: note ?? argument.schema.description });
  const { depth, maxEnumValues, maxDescriptionChars } = DETAIL_LEVELS[level] as DetailLevel;
  const nouns = role === "identifier" ? candidate.actions[0].resourcePath.flatMap(({ noun }) => noun) : [];
  const context = [toolName, ...nouns].join(" ");
  const formatDescription = (text: string, nestingLevel: number): string | undefined => {
    const maxChars = maxDescriptionChars[nestingLevel === 0 ? 0 : 1];
    if (maxChars === 0) return undefined;
    return summarizeDescription(text, maxChars, nestingLevel === 0 ? { name, context } : undefined);
  };
  const { definitions } = candidate.source.catalog;
  const detailLevel = { depth, maxEnumValues, formatDescription };
  const schema = createPortableSchema(argument.schema, definitions, detailLevel, argument.usage);
  const sentences = [isDescriptionOverridden ? undefined : schema.description, note];
  return omitUndefined({ ...schema, description: sentences.filter(Boolean).join(" ") || undefined });
}
