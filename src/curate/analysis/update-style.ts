import { isEmpty } from "../../json/values.js";
import { CREATION_VERB_PATTERN, UPDATE_VERB_PATTERN } from "../../language/action-verbs.js";
import {
  FULL_UPDATE_TEXT_PATTERN,
  PARTIAL_UPDATE_TEXT_PATTERN,
  REPLACEMENT_TEXT_PATTERN,
} from "../../language/documentation-text.js";
import { RESPONSE_SHAPING_INPUT_PATTERN } from "../../language/input-names.js";
import { normalizeFieldName } from "../../language/paging-names.js";
import { CRUD_PATH_SEGMENT_PATTERN } from "../../language/resource-words.js";
import { splitWords } from "../../language/words.js";
import type { Definitions } from "../../model/schema.js";
import { getMethodAndPath } from "../../plan/operations.js";
import { isIdField } from "../../schema/summary-fields.js";
import { getSchemaProperties, getSchemaVariants, isReadOnlySchema } from "../../schema/variants.js";
import { type Action, getIdentifierKeys, getPayloadInput, type RecordReader } from "./action.js";

/** Whether `action` replaces the entire record: the default for a PUT of an object, and only if documented for POST. */
export function isFullReplacement(action: Action, definitions: Definitions): boolean {
  const { form, summary = "", description = "" } = action.operation;
  const documentation = `${summary}. ${description}. ${getPayloadInput(action)?.schema.description ?? ""}`;
  const isPartialUpdateSentence = (sentence: string): boolean =>
    PARTIAL_UPDATE_TEXT_PATTERN.test(sentence) && !REPLACEMENT_TEXT_PATTERN.test(sentence);
  if (!hasObjectBody(action, definitions)) return false;
  return form === "replace"
    ? !documentation.split(".").some(isPartialUpdateSentence)
    : form === "submit" && FULL_UPDATE_TEXT_PATTERN.test(documentation);
}

export function hasUpdateVerb({ verb }: Action): boolean {
  return UPDATE_VERB_PATTERN.test(verb);
}

/** A PUT to a record's path writes that record, regardless of the verb in its summary. */
export function canUpdateRecord(action: Action): boolean {
  const { effect, operation, command, verb } = action;
  if (effect === "read") return false;
  return hasUpdateVerb(action) || (operation.form === "replace" && !command && !CREATION_VERB_PATTERN.test(verb));
}

/** Returns the path without parameter names and without a `/get`, `/update` or `/edit` segment. */
export function getPathTemplate({ operation }: Action): string {
  return getMethodAndPath(operation)
    .path.replace(/\{[^}]*\}/g, "{}")
    .replace(CRUD_PATH_SEGMENT_PATTERN, "")
    .replace(/\/$/, "");
}

function hasObjectBody(action: Action, definitions: Definitions): boolean {
  const { binding } = action.operation;
  const payload = getPayloadInput(action);
  if (!payload || !/^(json|form|multipart)$/.test(binding.body?.format ?? "")) return false;
  const variants = getSchemaVariants(payload.schema, definitions);
  const fields = Object.values(getSchemaProperties(payload.schema, definitions));
  const isUpload = fields.length > 0 && fields.every(({ format }) => format === "binary");
  return !isUpload && variants.every(({ type }) => type === undefined || type === "object" || type === "null");
}

/** Finds the GET for the record that `updateAction` writes: at the same path, or at a child path with the body's id. */
export function findRecordReader(
  updateAction: Action,
  actionsByTemplate: Map<string, Action[]>,
  definitions: Definitions,
): RecordReader | undefined {
  if (!hasObjectBody(updateAction, definitions)) return undefined;
  const payload = getPayloadInput(updateAction);
  const outerFields = getSchemaProperties(payload?.schema, definitions);
  const [wrapperKey, ...siblingKeys] = Object.keys(outerFields);
  const template = getPathTemplate(updateAction);
  for (const action of [template, `${template}/{}`].flatMap((path) => actionsByTemplate.get(path) ?? [])) {
    const { operation, effect, isList, output } = action;
    const isRead = operation.form === "fetch" && (effect === "read" || effect === "credential");
    if (!isRead || !/^(json|unknown)$/.test(operation.output.kind) || (isList && output.items?.length === 0)) continue;
    const responseFields = { ...getSchemaProperties(operation.output.schema, definitions), ...output.fields };
    const innerFields = getSchemaProperties(outerFields[wrapperKey ?? ""], definitions);
    const isReturned = (name: string): boolean => isEmpty(responseFields) || Object.hasOwn(output.fields, name);
    const isWrapped = siblingKeys.length === 0 && Object.keys(innerFields).some(isReturned) && !isList;
    const fields = isWrapped ? innerFields : outerFields;
    const fieldNames = Object.keys(fields);
    const hasSharedField = fieldNames.some((name) => Object.hasOwn(responseFields, name));
    if (fieldNames.length > 0 && !isEmpty(responseFields) && !hasSharedField) continue;
    const path = isWrapped ? [wrapperKey as string] : [];
    const writableNames = fieldNames.filter((name) => !isReadOnlySchema(fields[name] ?? {}, definitions));
    const input = mapInputs(action, updateAction, writableNames, [payload?.key ?? "", ...path]);
    if (input) return { action, input, path };
  }
  return undefined;
}

function mapInputs(
  readAction: Action,
  updateAction: Action,
  fieldNames: string[],
  bodyPath: string[],
): RecordReader["input"] | undefined {
  const [readKeys, updateKeys] = [getIdentifierKeys(readAction), getIdentifierKeys(updateAction)];
  const paths = updateKeys.map((key) => [key]);
  if (readKeys.length > updateKeys.length) {
    const idWords = splitWords(readKeys.at(-1) ?? "");
    const findField = (words: string[]) => fieldNames.find((name) => normalizeFieldName(name) === words.join(""));
    const idField =
      findField(idWords) ??
      findField([...readAction.resource.noun, ...idWords]) ??
      fieldNames.find((name) => isIdField(name) && normalizeFieldName(name) === idWords.at(-1));
    if (idField === undefined) return undefined;
    paths.push([...bodyPath, idField]);
  }
  const input = Object.fromEntries(readKeys.map((key, index) => [key, paths[index] as string[]]));
  for (const { key, name, role, required } of readAction.operation.inputs) {
    if (role === "identifier") continue;
    // Forwards shared options such as version, branch or tenant. A field selector would omit part of the record.
    const matchingInput = updateAction.operation.inputs.find(
      (option) => option.role === "option" && option.name === name,
    );
    if (matchingInput && (required || !RESPONSE_SHAPING_INPUT_PATTERN.test(name))) input[key] = [matchingInput.key];
    else if (required) return undefined;
  }
  return input;
}
