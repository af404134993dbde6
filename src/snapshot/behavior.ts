import type { ConventionsConfig } from "../config/schema.js";
import { deduplicate } from "../json/values.js";
import type { Catalog } from "../model/catalog.js";
import type { PlannedOperation } from "../model/plan.js";
import type { Step, Tool } from "../model/tool.js";
import type { ServedSource } from "../sources/plugin.js";
import { getPlugin } from "../sources/registry.js";
import { formatValue } from "../text/format-value.js";
import { SETTING_PREFIX, TABLE_PREFIX } from "./entries.js";
import { describeCaller, describeConfirmation, describeEnvelope, describePaging, mayOverwrite } from "./settings.js";
import type { Entries } from "./types.js";

export interface BehaviorContext {
  sources: Record<string, ServedSource>;
  /** Returns the `envelope` and `paging` that mcpgen.yaml sets for `operation`, falling back to those of `source`. */
  getConventions(source: string, operation: string): Pick<ConventionsConfig, "envelope" | "paging">;
  getCatalog(source: string): Catalog | undefined;
}

type BehaviorEntry = [label: string, text: string | false | undefined];

/** Planned operation keys that existing entries cover. Any other key gets its own entry, so approvals cover it. */
const COVERED_OPERATION_KEYS = new Set([
  "effect",
  "input",
  "output",
  "summary",
  "binding",
  "injectedInputs",
  "envelope",
  "isBodyData",
  "isPaged",
  "lenientInputs",
  "list",
  "visibility",
]);

/** Returns the entries for the tables that `tool` accesses and the non-default settings that affect its calls. */
export function describeBehavior(tool: Tool, context: BehaviorContext): Entries {
  const entries: BehaviorEntry[] = [
    [`${SETTING_PREFIX}confirm`, describeConfirmation(tool)],
    [`${SETTING_PREFIX}destructiveHint`, mayOverwrite(tool) && "Clients are told that it may overwrite data."],
  ];
  for (const [name, steps] of Map.groupBy(tool.steps, (step) => step.source ?? tool.source)) {
    // The label omits the tool's own source name, so that renaming the source keeps approvals valid.
    const suffix = name === tool.source ? "" : ` in ${name}`;
    for (const [label, text] of describeSourceUse(tool, name, steps, context)) entries.push([label + suffix, text]);
  }
  return Object.fromEntries(entries.filter((entry): entry is [string, string] => Boolean(entry[1])));
}

function describeSourceUse(tool: Tool, name: string, steps: Step[], context: BehaviorContext): BehaviorEntry[] {
  const source = context.sources[name] as ServedSource;
  const { connection } = source;
  const getOperation = (step: Step): PlannedOperation => source.operations[step.operation] as PlannedOperation;
  const operations = steps.map(getOperation);
  const behavior = getPlugin(connection).describeBehavior(tool, steps, source, context.getCatalog(name));
  const { tables = {}, describedFields = [] } = behavior;
  const listFields = (key: "hide" | "show"): string[] =>
    deduplicate([source, ...operations].flatMap(({ visibility }) => visibility?.[key] ?? [])).sort();
  const shownFields = listFields("show").filter((field) => !describedFields.includes(field));
  const settings: BehaviorEntry[] = [
    ...Object.entries(behavior.settings ?? {}),
    ["caller", connection.caller && describeCaller(connection.caller, operations, Object.keys(tables))],
    ["show", shownFields.join(", ")],
    // For the tool's own source, the "hidden fields" entry covers `hide`.
    ["hide", name !== tool.source && listFields("hide").join(", ")],
    ...steps.flatMap((step) =>
      describeOperation(getOperation(step), context.getConventions(name, step.operation)).map(
        ([label, text]): BehaviorEntry => [`${label} of ${step.operation}`, text],
      ),
    ),
  ];
  return [
    ...Object.entries(tables).map(([table, text]): BehaviorEntry => [TABLE_PREFIX + table, text]),
    ...settings.map(([label, text]): BehaviorEntry => [SETTING_PREFIX + label, text]),
  ];
}

/** Omits inferred `envelope` and `paging`, which derive from arguments and result fields that have entries. */
function describeOperation(operation: PlannedOperation, { envelope, paging }: ConventionsConfig): BehaviorEntry[] {
  const { binding, list, lenientInputs } = operation;
  const lenientNames = lenientInputs?.toSorted().join(", ") || "the request";
  return [
    ["envelope", envelope !== undefined && describeEnvelope(operation.envelope)],
    ["paging", paging !== undefined && list && describePaging(list, paging)],
    ["validation", lenientInputs && `Lenient: only the API validates ${lenientNames}.`],
    ["returned headers", binding.responseHeaders?.toSorted().join(", ")],
    ...Object.entries(operation)
      .filter(([key, value]) => !COVERED_OPERATION_KEYS.has(key) && value !== undefined)
      .map(([key, value]): BehaviorEntry => [key, formatValue(value)]),
  ];
}
