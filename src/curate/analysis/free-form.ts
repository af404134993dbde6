import { isEmpty } from "../../json/values.js";
import {
  EXECUTION_SEGMENT_PATTERN,
  EXECUTION_VERB_PATTERN,
  INTERPRETER_SEGMENT_PATTERN,
  LANGUAGE_NAME_PATTERN,
  QUERY_TEXT_FIELD_PATTERN,
  RAW_QUERY_PATTERN,
  READ_ONLY_TEXT_PATTERN,
  SAVED_RECORD_FIELD_PATTERN,
  STATEMENT_FIELD_PATTERN,
  STORING_VERB_PATTERN,
  SUBMISSION_SEGMENT_PATTERN,
} from "../../language/statement-words.js";
import { getCanonicalVerb, getVerbKind } from "../../language/verbs.js";
import { hasMatch } from "../../language/word-list.js";
import { splitWords } from "../../language/words.js";
import type { Definitions, Schema } from "../../model/schema.js";
import { getPrimaryVariant, getSchemaProperties } from "../../schema/variants.js";
import { type Action, getLeadingVerb, getOpeningText, getPayloadFields, getPayloadInput } from "./action.js";
import { listVerbs } from "./route.js";

const MAX_DEPTH = 2;

/** Whether `action` executes a caller-supplied statement, script or command, which can have any effect. */
export function canExecuteArbitraryInput(action: Action, definitions: Definitions): boolean {
  const { operation, segments, command, summary } = action;
  const verb = getLeadingVerb(action);
  const lastWords = command ? [command.verb, ...command.trailingWords] : (segments.at(-1)?.words ?? []);
  const isExecutionPath = hasMatch(lastWords, EXECUTION_SEGMENT_PATTERN);
  const hasExecutionVerb = hasMatch(listVerbs(action), EXECUTION_VERB_PATTERN);
  if (verb !== undefined && !isExecutionPath && !hasExecutionVerb) return false;
  // Saving or explaining a statement does not execute it.
  const isInterpreter = lastWords.length === 1 && INTERPRETER_SEGMENT_PATTERN.test(lastWords[0] ?? "");
  const isReadOrSave = getVerbKind(verb) === "read" || STORING_VERB_PATTERN.test(getCanonicalVerb(verb ?? ""));
  if (isReadOrSave && !hasExecutionVerb && !isInterpreter) return false;
  if (operation.form === "fetch" && getVerbKind(summary.verb) === "read" && summary.verb !== "query" && !isInterpreter)
    return false;
  const openingText = getOpeningText(action);
  if (READ_ONLY_TEXT_PATTERN.test(openingText) || lastWords.includes("read")) return false;

  const isQueryExecution =
    operation.form !== "fetch" &&
    ((summary.verb === "execute" && summary.object.at(-1) === "query") || RAW_QUERY_PATTERN.test(openingText));
  const hasLanguageName = LANGUAGE_NAME_PATTERN.test(`${openingText} ${lastWords.join(" ")}`);
  // A body with a name, title or description field is stored, not executed.
  const isSubmission =
    verb === undefined &&
    operation.form === "submit" &&
    SUBMISSION_SEGMENT_PATTERN.test(lastWords.join(" ")) &&
    !hasMatch(Object.keys(getPayloadFields(action, definitions)), SAVED_RECORD_FIELD_PATTERN);
  const isExecution = isExecutionPath || hasExecutionVerb || isSubmission;
  const isStatement = (name: string, schema: Schema, depth: number): boolean => {
    const variant = getPrimaryVariant(schema, definitions);
    const element = variant.type === "array" ? getPrimaryVariant(variant.items, definitions) : variant;
    const words = splitWords(name).join(" ");
    if (element.type === "string") {
      const hasStatementName = isExecution ? STATEMENT_FIELD_PATTERN.test(words) : words === "sql";
      const isDocumentedAsStatement =
        isExecution &&
        QUERY_TEXT_FIELD_PATTERN.test(words) &&
        (hasLanguageName || isInterpreter || isQueryExecution || LANGUAGE_NAME_PATTERN.test(schema.description ?? ""));
      return !element.enum && (hasStatementName || isDocumentedAsStatement);
    }
    const fields =
      depth < MAX_DEPTH ? getSchemaProperties(variant.type === "array" ? variant.items : schema, definitions) : {};
    return Object.entries(fields).some(([key, field]) => isStatement(key, field, depth + 1));
  };
  if (operation.inputs.some(({ name, schema, role }) => role !== "identifier" && isStatement(name, schema, 0)))
    return true;
  // The body is the statement itself, or has no declared properties.
  const payload = getPayloadInput(action);
  const isOpaque = payload !== undefined && isEmpty(getSchemaProperties(payload.schema, definitions));
  return isOpaque && isExecution && hasLanguageName;
}
