import * as z from "zod";
import type { ToolConfig } from "../config/schema.js";
import { InputError } from "../errors/input-error.js";
import { getOwnProperty, isEmpty, type Json, mapValues, omitUndefined } from "../json/values.js";
import type { Tool } from "../model/tool.js";
import { EFFECTS } from "../plan/access.js";
import { renderDescription } from "../plan/listing.js";
import { SchemaEntryWriter } from "../snapshot/schema-entries.js";
import { createMetadataEntries } from "../snapshot/tool-entries.js";
import type { ToolSnapshot } from "../snapshot/types.js";
import {
  DESCRIPTION_SECTIONS,
  type DescriptionSection,
  getArgumentConfigKey,
  getDescriptionOverrides,
  type ReviewItem,
} from "./item.js";
import { Review } from "./review.js";

/** `null` restores the generated description. */
const descriptionSchema = z.string().max(10_000).nullable();

/** A user's edit of a tool. Omitted fields are unchanged. */
export const toolEditSchema = z.strictObject({
  name: z.string().max(200).optional(),
  effect: z.enum(EFFECTS).optional(),
  description: z.partialRecord(z.enum(DESCRIPTION_SECTIONS), descriptionSchema).optional(),
  /** Descriptions, keyed by the argument name that the tool exposes. */
  arguments: z.record(z.string(), descriptionSchema).optional(),
  accept: z.array(z.string()).optional(),
});
export type ToolEdit = z.infer<typeof toolEditSchema>;

/** Returns the initial editor text of each description section. */
export function getEditableSections({ tool }: ReviewItem, { registry }: Review): Record<DescriptionSection, string> {
  const { does, when = "", returns = "", avoid } = tool.description;
  return { does, when, avoid: renderDescription({ does: "", avoid }, (name) => registry.isPermitted(name)), returns };
}

/** Returns the arguments that come from the source, excluding generated arguments such as result controls. */
export function listEditableArguments({ tool }: ReviewItem): string[] {
  if ("custom" in tool) return [];
  const generatedNames = [...Object.values(tool.controls ?? {}), ...(tool.spread ?? [])];
  return Object.keys(tool.inputSchema.properties).filter((name) => !generatedNames.includes(name));
}

/** Returns the ordered updates to the tool's mcpgen.yaml entry. An undefined value deletes the key. */
export function listConfigUpdates(item: ReviewItem, edit: ToolEdit): [path: string[], value: Json | undefined][] {
  const updates: [string[], Json | undefined][] = [];
  if (edit.name !== undefined) updates.push([["name"], edit.name === item.key ? undefined : edit.name]);
  if (edit.effect !== undefined) updates.push([["effect"], edit.effect]);
  if (edit.accept !== undefined) updates.push([["accept"], edit.accept.length > 0 ? edit.accept : undefined]);
  const configuredDescription = item.config?.description;
  if (typeof configuredDescription === "string" && !isEmpty(edit.description))
    updates.push([["description"], { does: configuredDescription }]);
  for (const [section, text] of Object.entries(edit.description ?? {}))
    updates.push([["description", section], text?.trim()]);
  for (const [argument, text] of Object.entries(edit.arguments ?? {}))
    updates.push([["arguments", getArgumentConfigKey(item, argument), "description"], text?.trim()]);
  return updates;
}

/** Approximates the review after `edit`, for lint and token counts. Only regeneration gives the exact result. */
export function previewEdit(review: Review, item: ReviewItem & { tool: Tool }, edit: ToolEdit): Review {
  const editedSections = Object.fromEntries(Object.entries(edit.description ?? {}).filter(([, text]) => text !== null));
  const { avoid, ...sections } = editedSections as Partial<Record<DescriptionSection, string>>;
  const { description, inputSchema, suppliers = {} } = item.tool;
  const getEditedText = (argument: string): string | undefined => getOwnProperty(edit.arguments, argument) ?? undefined;
  const tool: Tool = {
    ...item.tool,
    name: edit.name ?? item.tool.name,
    effect: edit.effect ?? item.tool.effect,
    description: { ...description, ...sections, avoid: avoid === undefined ? description.avoid : [{ text: avoid }] },
    inputSchema: {
      ...inputSchema,
      properties: mapValues(inputSchema.properties, (schema, argument) =>
        omitUndefined({ ...schema, description: (getEditedText(argument) ?? schema.description) || undefined }),
      ),
    },
    suppliers: Object.fromEntries(Object.entries(suppliers).filter(([name]) => getEditedText(name) === undefined)),
    abridged: item.tool.abridged?.filter((argument) => getEditedText(argument) === undefined),
  };
  const argumentConfigs = { ...item.config?.arguments };
  for (const argument of Object.keys(edit.arguments ?? {})) {
    const key = getArgumentConfigKey(item, argument);
    argumentConfigs[key] = { ...getOwnProperty(argumentConfigs, key), description: getEditedText(argument) };
  }
  const config: ToolConfig = {
    ...item.config,
    ...omitUndefined({ effect: edit.effect, accept: edit.accept }),
    description: { ...getDescriptionOverrides(item), ...editedSections },
    arguments: argumentConfigs,
  };
  const { snapshot, customTools, approvalState, access } = review;
  const schemaTable = { ...snapshot.schemaTable };
  const metadataEntries = createMetadataEntries(tool, new SchemaEntryWriter(schemaTable, {}, "documented"));
  const entries = { ...item.entries, ...metadataEntries };
  const toolSnapshot = { ...(snapshot.tools[item.key] as ToolSnapshot), tool, entries, config };
  const tools = { ...snapshot.tools, [item.key]: toolSnapshot };
  return new Review({ ...snapshot, tools, schemaTable }, customTools, approvalState, access);
}

export function requireGeneratedTool({ tool }: ReviewItem): Tool {
  if ("custom" in tool) throw new InputError("invalid_option", `${tool.name} is a custom tool. Edit it in src/custom.`);
  return tool;
}
