import type { UpdateStyle } from "../config/schema.js";
import { BODY_INPUT_KEY } from "../http/body.js";
import { isIfMatchHeader } from "../http/headers.js";
import { deduplicate, isEmpty, omitIfEmpty, omitUndefined } from "../json/values.js";
import { MERGE_CAVEAT, REPLACEMENT_CAVEAT } from "../language/update-caveats.js";
import type { Definitions, Schema } from "../model/schema.js";
import type { Merge } from "../model/tool.js";
import { isMainStep } from "../plan/steps.js";
import { getReferenceName, isCertainIdField } from "../schema/summary-fields.js";
import {
  getObjectSchema,
  getPrimaryVariant,
  getSchemaProperties,
  getSchemaVariants,
  isReadOnlySchema,
  listWritableFields,
} from "../schema/variants.js";
import { type Action, getIdentifierKeys, getPayloadInput, type RecordReader } from "./analysis/action.js";
import { hasUpdateVerb, isFullReplacement } from "./analysis/update-style.js";
import type { Argument } from "./arguments/argument.js";
import { CONDITIONALLY_REQUIRED_NOTE } from "./arguments/input-mapping.js";
import type { NamedCandidate } from "./candidate.js";

const MAX_LISTED_FIELDS = 5;

/**
 * Makes each update step preserve omitted fields, or adds a data-loss caveat to the description. Runs after naming,
 * because a `replace_…` tool is expected to replace the record.
 */
export function applyUpdateStyle(tool: NamedCandidate): NamedCandidate {
  const { candidate, key } = tool;
  if (candidate.isWorkflow || candidate.effect === "read" || candidate.source.hasHints) return tool;
  const { definitions } = candidate.source.catalog;
  const caveats: string[] = [];
  const unreadablePaths: string[] = [];
  const steps = candidate.steps.map((step) => {
    const action = isMainStep(step) && candidate.actions.find(({ operation }) => operation.id === step.operation);
    if (!action || !(action.reader || hasUpdateVerb(action))) return step;
    const style = action.updateStyle ?? inferUpdateStyle(action, key, definitions);
    const { reader } = action;
    const merge = reader && planMerge(action, reader, style, definitions);
    if (style === "merge" && merge) {
      const unreadableFields = listUnreadableFields(action, reader.action, merge, definitions);
      caveats.push(describeMerge(unreadableFields));
      unreadablePaths.push(...unreadableFields.map((name) => [BODY_INPUT_KEY, ...reader.path, name].join(".")));
    } else if (style !== "partial") caveats.push(`${REPLACEMENT_CAVEAT}: omitted fields are cleared or reset.`);
    return merge ? { ...step, merge } : step;
  });
  const shouldPreserveAllFields = steps
    .filter((step) => isMainStep(step) && !step.poll)
    .every(({ merge }) => merge?.keeps === "all");
  const keyPaths = steps.flatMap(({ merge }) => Object.values(merge?.input ?? {}).map((path) => path.join(".")));
  const adjustRequiredFlag = (argument: Argument): Argument => {
    const { inputPath = "", role, note } = argument;
    if (keyPaths.includes(inputPath)) return role === "field" ? { ...argument, required: true } : argument;
    if (unreadablePaths.includes(inputPath)) return argument;
    if (!(role === "field" && inputPath.includes(".")) && !isIfMatchHeader(inputPath)) return argument;
    return { ...argument, required: false, note: note === CONDITIONALLY_REQUIRED_NOTE ? undefined : note };
  };
  const args = shouldPreserveAllFields ? candidate.args.map(adjustRequiredFlag) : candidate.args;
  return { ...tool, candidate: { ...candidate, steps, args, caveats: deduplicate(caveats) } };
}

function inferUpdateStyle(action: Action, toolName: string, definitions: Definitions): UpdateStyle {
  if (!isFullReplacement(action, definitions)) return "partial";
  return toolName.startsWith("replace_") ? "replace" : "merge";
}

function planMerge(
  action: Action,
  reader: RecordReader,
  style: UpdateStyle,
  definitions: Definitions,
): Merge | undefined {
  const { action: readAction, input, path } = reader;
  const recordSchema = getRecordSchema(action, path, definitions);
  const fields = listWritableFields(recordSchema, definitions).map(([, field]) => field);
  const isContainer = (field: Schema): boolean =>
    getSchemaVariants(field, definitions).some(
      ({ type, items }) => type === "object" || (items ? isContainer(items) : !type),
    );
  const isJson = action.operation.binding.body?.format === "json";
  if (style === "partial" && !(isJson && (fields.length === 0 || fields.some(isContainer)))) return undefined;
  const bodySchema = getObjectSchema(recordSchema, definitions);
  const declaredFields = bodySchema?.properties ?? {};
  const hasOpenSchema = isEmpty(declaredFields) || Boolean(bodySchema?.additionalProperties);
  const isServerManaged = ([name, field]: [string, Schema]): boolean =>
    !Object.hasOwn(declaredFields, name) && (!hasOpenSchema || isReadOnlySchema(field, definitions));
  const { wrapper, fields: returnedFields } = readAction.output;
  const recordPath = [...(readAction.envelope?.data ?? []), ...wrapper];
  const isUnwrapped = wrapper.length > 0 && Object.hasOwn(declaredFields, wrapper[0] as string);
  const managedFields = Object.entries(returnedFields).filter(isServerManaged);
  return omitUndefined({
    keeps: ({ merge: "all", replace: "hidden", partial: "nested" } as const)[style],
    operation: readAction.operation.id,
    input,
    from: isUnwrapped ? undefined : omitIfEmpty(recordPath),
    path: omitIfEmpty(path),
    managed: omitIfEmpty(managedFields.map(([name]) => name).sort()),
  });
}

function getRecordSchema(action: Action, path: string[], definitions: Definitions): Schema | undefined {
  return path.reduce((schema, key) => getSchemaProperties(schema, definitions)[key], getPayloadInput(action)?.schema);
}

/** Returns the fields that `action` accepts and `readAction` does not return. */
function listUnreadableFields(action: Action, readAction: Action, merge: Merge, definitions: Definitions): string[] {
  const returnedFields = merge.from
    ? readAction.output.fields
    : getSchemaProperties(readAction.operation.output.schema, definitions);
  const isUnreadable = ([name, field]: [string, Schema]): boolean =>
    field.writeOnly === true ||
    (!isEmpty(returnedFields) &&
      ![name, getReferenceName(name) ?? name].some((key) => Object.hasOwn(returnedFields, key)) &&
      !isCertainIdField(name) &&
      !getIdentifierKeys(action).includes(name));
  const fields = listWritableFields(getRecordSchema(action, merge.path ?? [], definitions), definitions);
  const nestedNames = fields.flatMap(([name, field]) =>
    Object.entries(getSchemaProperties(getPrimaryVariant(field, definitions).items ?? field, definitions))
      .filter(([, member]) => member.writeOnly)
      .map(([member]) => `${name}.${member}`),
  );
  return [...fields.filter(isUnreadable).map(([name]) => name), ...nestedNames].sort();
}

function describeMerge(unreadableFields: string[]): string {
  if (unreadableFields.length === 0) return `${MERGE_CAVEAT}.`;
  const names = unreadableFields.slice(0, MAX_LISTED_FIELDS).join(", ");
  const suffix = unreadableFields.length > MAX_LISTED_FIELDS ? " and others" : "";
  return `${MERGE_CAVEAT}, except ${names}${suffix}, which the API does not return and may reset.`;
}
