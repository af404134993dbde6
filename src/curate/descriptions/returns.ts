import { deduplicate } from "../../json/values.js";
import { isIdField, selectSummaryFields, sortFieldsByScore } from "../../schema/summary-fields.js";
import { isSecretName } from "../../secrets/field-names.js";
import { findResourceIdFields } from "../analysis/action.js";
import type { ToolCandidate } from "../candidate.js";

const MAX_LISTED_FIELDS = 4;
const MAX_LISTED_ID_FIELDS = 2;

/** Returns undefined if the source declares no useful output schema. */
export function describeResult({ actions: [action], source, verb, effect }: ToolCandidate): string | undefined {
  const { output, operation, isList, resource } = action;
  const { definitions } = source.catalog;
  const primaryIdFields = findResourceIdFields(action);
  const fieldNames = deduplicate([...primaryIdFields, ...sortFieldsByScore(output.fields, definitions)]).filter(
    (name) => /^\w/.test(name) && (effect === "credential" || !isSecretName(name)),
  );
  const summaryFields =
    isList && output.recordSchema ? selectSummaryFields(output.recordSchema, definitions, primaryIdFields) : undefined;
  const rankedFields = summaryFields
    ? deduplicate(summaryFields.map((path) => path.split(".")[0] as string)).filter((name) => fieldNames.includes(name))
    : fieldNames;
  // A single remaining field is listed, since "etc" would be no shorter.
  const isTruncated = fieldNames.length > MAX_LISTED_FIELDS + 1;
  const listedFields = isTruncated ? rankedFields.slice(0, MAX_LISTED_FIELDS) : rankedFields;
  const fieldList = `${listedFields.join(", ")}${listedFields.length < fieldNames.length ? ", etc" : ""}.`;

  if (operation.output.kind === "binary") return "Returns the file.";
  if (operation.output.kind === "text") return "Returns text.";
  if (operation.output.kind === "stream") return "Returns the events or records of its stream.";
  if (!isList && fieldNames.includes("content") && fieldNames.includes("encoding") && effect === "read")
    return "Returns its details, and text as content_text.";
  if (isList && listedFields.length > 0) return `Returns items (empty if none) with ${fieldList}`;
  if (isList) return output.items ? "Returns items, empty if none." : undefined;
  if (operation.output.kind === "none" || operation.form === "probe")
    return verb === "check" ? "Returns only a status; a 404 error means no." : "Returns only a status.";
  if (listedFields.length === 0 || listedFields.join() === "data") return undefined;
  if (output.items) return `Returns a list with ${fieldList}`;
  const idFields = fieldNames.filter((name) => isIdField(name) || primaryIdFields.includes(name));
  if (effect === "write" && isTruncated && idFields.length > 0) {
    if (verb === "create") return `Returns it with its new ${idFields.slice(0, MAX_LISTED_ID_FIELDS).join(" and ")}.`;
    if (verb === "update") return `Returns the changed ${resource.noun.slice(-2).join(" ")}.`;
  }
  return `Returns ${fieldList}`;
}
