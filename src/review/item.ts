import type { RegisteredTool } from "../runtime/index.js";
import type { ToolSnapshot } from "../snapshot/types.js";

type SnapshotKey = "entries" | "fingerprint" | "endpoints" | "config" | "compositionKind" | "undocumentedArguments";

/** A tool under review. */
export interface ReviewItem extends Pick<ToolSnapshot, SnapshotKey> {
  /** The generated tool name, or `custom:NAME` for a custom tool. */
  key: string;
  tool: RegisteredTool;
}

export const DESCRIPTION_SECTIONS = ["does", "when", "avoid", "returns"] as const;
export type DescriptionSection = (typeof DESCRIPTION_SECTIONS)[number];

export function getDescriptionOverrides({ config, tool }: ReviewItem): Partial<Record<DescriptionSection, string>> {
  const description = "custom" in tool ? tool.description.does : config?.description;
  return typeof description === "string" ? { does: description } : (description ?? {});
}

/** Returns the mcpgen.yaml key of `argument`, which differs from its name if the config renames it. */
export function getArgumentConfigKey({ config }: ReviewItem, argument: string): string {
  return Object.entries(config?.arguments ?? {}).find(([, { name }]) => name === argument)?.[0] ?? argument;
}
