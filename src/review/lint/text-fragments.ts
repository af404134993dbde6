import { getOwnProperty } from "../../json/values.js";
import type { ServerProfile } from "../../model/plan.js";
import { getServerDescription } from "../../plan/profile.js";
import { getEntryText, getMemberEntries } from "../../snapshot/entries.js";
import type { Entry, SchemaTable } from "../../snapshot/types.js";
import { DESCRIPTION_SECTIONS, getArgumentConfigKey, getDescriptionOverrides, type ReviewItem } from "../item.js";
import { formatSettingLocation, type TextFragment } from "./rule.js";

export function listToolFragments(item: ReviewItem, schemaTable: SchemaTable): TextFragment[] {
  const { tool, entries, endpoints, config } = item;
  const overrides = getDescriptionOverrides(item);
  const isCustom = "custom" in tool;
  const descriptionFragments = DESCRIPTION_SECTIONS.map((section) => ({
    text: getEntryText(entries[section]) ?? "",
    location: "the tool description",
    fix: `Set ${formatSettingLocation(item, `description.${section}`)}.`,
    isUserDefined: overrides[section] !== undefined,
  }));
  const argumentFragments = Object.entries(entries).flatMap(([label, entry]) => {
    const [, upstreamPrefix, argument] = /^(upstream )?argument (.*)/s.exec(label) ?? [];
    if (argument === undefined) return [];
    const key = getArgumentConfigKey(item, argument);
    return {
      text: `${argument} ${flattenEntryText(entry, schemaTable, new Set())}`,
      location: `the argument ${argument}`,
      fix: isCustom
        ? `Edit the argument ${argument} in src/custom.`
        : `Set ${formatSettingLocation(item, `arguments.${key}.description`)}, or correct the spec with an overlay.`,
      isUserDefined:
        isCustom ||
        (!upstreamPrefix && !Array.isArray(entry) && getOwnProperty(config?.arguments, key)?.description !== undefined),
      isUpstreamOnly: upstreamPrefix !== undefined && !("abridged" in tool && tool.abridged?.includes(argument)),
    };
  });
  const upstreamFragments = endpoints.map(({ id, summary = "", description = "" }) => ({
    text: `${summary}\n${description}`,
    location: `the upstream description of ${id}`,
    fix: "This text is not sent to a model. Verify the spec's origin before approving its tools.",
    isUpstreamOnly: true,
  }));
  return [...descriptionFragments, ...argumentFragments, ...upstreamFragments].filter(({ text }) => text !== "");
}

export function listServerFragments(profile: ServerProfile): TextFragment[] {
  const { title, toolsets, resources = [], prompts = [] } = profile;
  const instructions = getServerDescription(profile);
  return [
    { text: instructions, location: "the server's instructions", fix: "Set instructions in mcpgen.yaml." },
    { text: title, location: "the server's title", fix: "Correct the spec's title with an overlay." },
    ...Object.entries(toolsets).map(([name, { description }]) => ({
      text: description,
      location: `the toolset ${name}`,
      fix: `Set toolsets.${name}.description in mcpgen.yaml.`,
    })),
    ...resources.map(({ name, description }) => ({
      text: description,
      location: `the resource ${name}`,
      fix: "Edit the description of the resource or its tool in mcpgen.yaml.",
    })),
    // Prompts are instructions by design, so `isUserDefined` exempts them from the `orders` rule.
    ...prompts.map(({ name, description, text }) => ({
      text: `${description}\n${text}`,
      location: `the prompt ${name}`,
      fix: `Edit the prompt ${name} in mcpgen.yaml.`,
      isUserDefined: true,
    })),
  ];
}

function flattenEntryText(entry: Entry, schemaTable: SchemaTable, visitedSchemas: Set<object>): string {
  const members = getMemberEntries(entry, schemaTable);
  if (!members || visitedSchemas.has(members)) return getEntryText(entry) ?? "";
  visitedSchemas.add(members);
  const memberTexts = Object.entries(members).map(
    ([name, member]) => `${name} ${flattenEntryText(member, schemaTable, visitedSchemas)}`,
  );
  return [getEntryText(entry), ...memberTexts].join("\n");
}
