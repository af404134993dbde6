import { getOwnProperty, isEmpty, mapValues, omitUndefined } from "../json/values.js";
import type { Schema } from "../model/schema.js";
import type { Binding, Criterion, Merge, Step, ToolMetadata } from "../model/tool.js";
import { formatValue } from "../text/format-value.js";
import { RESULT_PREFIX } from "./entries.js";
import type { DetailLevel, SchemaEntryWriter } from "./schema-entries.js";
import { formatCondition, MERGED_FIELD_LABELS } from "./steps.js";
import type { Endpoint, Entries, Entry, ToolSnapshot } from "./types.js";

// These labels and texts are hashed into fingerprints, so rewording one invalidates approvals.

/** Maps a tool name to its stable key, so that renaming a tool keeps the approvals of tools that refer to it. */
type ToolKeyResolver = (toolName: string) => string;

export interface EntryContext {
  /** The unabridged upstream schema of each argument. */
  exactSchemas: [argument: string, schema: Schema][];
  /** The arguments whose descriptions are set in mcpgen.yaml. */
  overriddenArguments: string[];
  writers: Record<DetailLevel, SchemaEntryWriter>;
  getToolKey: ToolKeyResolver;
}

/** Describes the name, effect, description and arguments that a model sees. */
export function createMetadataEntries(
  metadata: ToolMetadata,
  writer: SchemaEntryWriter,
  getToolKey: ToolKeyResolver = String,
): Entries {
  const { name, aliases, effect, idempotent, description, inputSchema, suppliers } = metadata;
  const warnings = description.avoid.map(({ text, instead }) =>
    instead === undefined ? text : text.replace(new RegExp(`\\b${instead}\\b`, "g"), getToolKey(instead)),
  );
  const argumentEntries = Object.entries(inputSchema.properties ?? {}).map(([argument, schema]) => {
    const supplier = getOwnProperty(suppliers, argument);
    const origin = supplier && [getToolKey(supplier.tool), supplier.field].filter(Boolean).join(": ");
    const exposedSchema = origin
      ? { ...schema, description: `${schema.description ?? ""} From ${origin}.`.trim() }
      : schema;
    return [`argument ${argument}`, writer.createEntry(exposedSchema, inputSchema.required?.includes(argument))];
  });
  return omitUndefined({
    name,
    aliases: aliases?.join(", "),
    effect: idempotent ? `${effect}, idempotent` : effect,
    ...description,
    avoid: warnings.join("\n") || undefined,
    ...Object.fromEntries(argumentEntries),
  });
}

/** Describes a generated tool's metadata, schemas and steps. */
export function createToolEntries(
  { tool, config, compositionKind, endpoints, results, hiddenFields }: Omit<ToolSnapshot, "entries" | "fingerprint">,
  { exactSchemas, overriddenArguments, writers, getToolKey }: EntryContext,
): Entries {
  const entries = new Map<string, Entry>();
  for (const [argument, schema] of exactSchemas) {
    // search_tools shows the upstream descriptions of an abridged argument, and an override may become outdated.
    const isDocumented = tool.abridged?.includes(argument) || overriddenArguments.includes(argument);
    entries.set(`upstream argument ${argument}`, writers[isDocumented ? "documented" : "input"].createEntry(schema));
  }
  for (const step of tool.steps) {
    let label = `operation ${step.operation}`;
    while (entries.has(label)) label += " again";
    entries.set(label, describeStep(step, endpoints));
  }
  for (const [operation, schema] of Object.entries(results))
    entries.set(RESULT_PREFIX + operation, writers.result.createEntry(schema));
  if (tool.output !== undefined) entries.set("output", formatBinding(tool.output));
  if (hiddenFields) entries.set("hidden fields", hiddenFields.toSorted().join(", "));
  if (compositionKind || !isEmpty(config?.description))
    for (const endpoint of endpoints.filter(({ isMain }) => isMain))
      entries.set(`upstream prose of ${endpoint.id}`, formatUpstreamText(endpoint));
  return { ...createMetadataEntries(tool, writers.documented, getToolKey), ...Object.fromEntries(entries) };
}

export function formatUpstreamText({ summary, description }: Endpoint): string {
  return [summary, description].join(" ").replace(/\s+/g, " ").trim();
}

/** Other `step` properties are serialized as JSON, so that approvals cover newly added properties. */
function describeStep(step: Step, endpoints: Endpoint[]): string {
  const { operation, continueWith: _tool, when, merge, criteria = [], input, ...details } = step;
  const getTarget = (operationId: string): string | undefined => endpoints.find(({ id }) => id === operationId)?.target;
  const target = getTarget(operation);
  const detailTexts = Object.entries(details).map(([key, value]) => `${key} ${JSON.stringify(value)}`);
  const sentences = [
    when && `Runs when ${formatCondition(when)}.`,
    `Sends ${formatBinding({ fields: input })}${target ? ` to ${target}` : ""}.`,
    merge && describeMerge(merge, getTarget(merge.operation)),
    ...criteria.map(describeCriterion),
  ];
  return [...sentences.filter(Boolean), ...detailTexts.sort()].join(" ");
}

function describeMerge({ keeps, operation, input, ...details }: Merge, target?: string): string {
  const inputs = formatValue(mapValues(input, (path) => path.join(".")));
  const readText = `First reads the record with ${operation} ${inputs}${target ? ` at ${target}` : ""}`;
  // `managed` is in spec order, which must not affect the fingerprint.
  const mergeOptions = omitUndefined({ ...details, managed: details.managed?.toSorted() });
  return `${readText}, and sends back ${MERGED_FIELD_LABELS[keeps]}${isEmpty(mergeOptions) ? "" : ` ${formatValue(mergeOptions)}`}.`;
}

function describeCriterion({ type, context, condition, values }: Criterion<Binding>): string {
  const assertionText = type ? `${context} matches the ${type} ${condition}` : condition;
  return `Stops unless ${assertionText}${isEmpty(values) ? "" : ` with ${formatBinding({ fields: values ?? {} })}`}.`;
}

function formatBinding(binding: Binding): string {
  if (typeof binding === "string") return binding;
  if (!("fields" in binding)) return JSON.stringify(binding);
  const members = Object.entries(binding.fields).map(([name, member]) =>
    member === name ? name : `${name}: ${formatBinding(member)}`,
  );
  return `{${[...members.sort(), ...(binding.rest ? [`…${binding.rest}`] : [])].join(", ")}}`;
}
