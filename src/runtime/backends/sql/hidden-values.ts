import { isDeepStrictEqual } from "node:util";
import { getOwnProperty, type Json, type JsonObject } from "../../../json/values.js";
import { parseJsonText } from "../../arguments/coerce.js";
import type { OperationInputs } from "../../backend.js";
import { ToolError } from "../../errors.js";
import { restoreHiddenMembers } from "../../results/restore-hidden.js";
import { REDACTED } from "../../secrets.js";
import { hasPlaceholder } from "../../steps/placeholders.js";
import type { TableClient } from "./table-client.js";

/** Restores redacted content in `fields` from `storedRow`, so that an update does not overwrite hidden values. */
export function restoreHiddenValues(
  table: TableClient,
  fields: OperationInputs,
  storedRow: JsonObject,
): OperationInputs {
  const visibleRow = table.redactRow(storedRow);
  const entries = table.definition.columns.flatMap(({ name, kind }) => {
    const fieldValue = getOwnProperty(fields, name);
    const input = (kind === "json" && typeof fieldValue === "string" && parseJsonText(fieldValue)) || fieldValue;
    const visibleValue = getOwnProperty(visibleRow, name);
    if (input === undefined) return [];
    // Writing back the unchanged result of a redacted or lossy read would corrupt the stored value.
    const isLossy =
      !isDeepStrictEqual(visibleValue, storedRow[name]) || (typeof input === "string" && input.includes("\ufffd"));
    if (isLossy && isDeepStrictEqual(input, visibleValue ?? REDACTED)) return [];
    const value =
      visibleValue === undefined ? input : restoreHiddenMembers(input, storedRow[name] as Json, visibleValue, [name]);
    if (hasPlaceholder(value) && !hasPlaceholder(storedRow[name]))
      throw new ToolError(
        `Nothing was written: ${name} contains ${REDACTED}, which matches no stored value. Pass the complete value.`,
      );
    return [[name, value]];
  });
  return Object.fromEntries(entries);
}

/** Rejects an update that would expose a value by changing only the sibling name that marks it as secret. */
export function assertStillHidden(table: TableClient, previousRow: JsonObject, updatedRow: JsonObject): void {
  const visiblePreviousRow = table.redactRow(previousRow);
  const visibleUpdatedRow = table.redactRow(updatedRow);
  for (const name of Object.keys(previousRow)) {
    const hiddenTokens = collectTokens(previousRow[name]).difference(collectTokens(visiblePreviousRow[name]));
    if (hiddenTokens.isDisjointFrom(collectTokens(visibleUpdatedRow[name]))) continue;
    throw new ToolError(
      `The update would expose a hidden value of ${name}. Also set a new value for that column. Nothing was changed.`,
    );
  }
}

function collectTokens(value: Json | undefined): Set<string> {
  if (value === undefined || value === null) return new Set();
  if (typeof value === "object") return new Set(Object.values(value).flatMap((child) => [...collectTokens(child)]));
  return new Set(String(value).match(/[^\s"',;:=@&{}[\]]+/g));
}
