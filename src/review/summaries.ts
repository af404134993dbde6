import { getEntryText, getMemberEntries, RESULT_PREFIX, SETTING_PREFIX, TABLE_PREFIX } from "../snapshot/entries.js";
import type { Entries, Entry, SchemaTable } from "../snapshot/types.js";

export type ToolBehavior = Record<"tables" | "settings", Record<string, string>>;

export interface ResultSummary {
  operation: string;
  type: string;
  fields: string[];
}

export function getBehavior(entries: Entries): ToolBehavior {
  const selectTexts = (prefix: string): Record<string, string> =>
    Object.fromEntries(selectEntries(entries, prefix).map(([label, entry]) => [label, getEntryText(entry) ?? ""]));
  return { tables: selectTexts(TABLE_PREFIX), settings: selectTexts(SETTING_PREFIX) };
}

/** Summarizes each operation's result. For a list, `fields` holds the fields of its items. */
export function summarizeResults(entries: Entries, schemaTable: SchemaTable): ResultSummary[] {
  const listFieldNames = (entry: Entry, prefix = ""): string[] =>
    Object.entries(getMemberEntries(entry, schemaTable) ?? {}).flatMap(([name, member]) => {
      if (name === "[]") {
        const nestedNames = listFieldNames(member, prefix);
        return nestedNames.length > 0 || !prefix ? nestedNames : [prefix.slice(0, -1)];
      }
      const itemFieldNames = name === "items" && !prefix ? listFieldNames(member, "items[].") : [];
      return itemFieldNames.length > 0 ? itemFieldNames : [prefix + name];
    });
  return selectEntries(entries, RESULT_PREFIX).map(([operation, entry]) => ({
    operation,
    type: getEntryText(entry) ?? "",
    fields: listFieldNames(entry),
  }));
}

/** Returns the entries whose labels start with `prefix`, without that prefix. */
function selectEntries(entries: Entries, prefix: string): [label: string, entry: Entry][] {
  return Object.entries(entries)
    .filter(([label]) => label.startsWith(prefix))
    .map(([label, entry]) => [label.slice(prefix.length), entry]);
}
