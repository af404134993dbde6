import type * as z from "zod";
import type { CurationConfig, SourceConfig } from "../config/schema.js";
import { InputError } from "../errors/input-error.js";
import { openApiPlugin } from "./openapi/plugin.js";
import type { ConfigKeyRole, SourcePlugin } from "./plugin.js";
import { sqlPlugin } from "./sql/plugin.js";

/** In order of precedence. The last plugin matches every location. */
const PLUGINS = [sqlPlugin, openApiPlugin];

type Intersection<Union> = (Union extends unknown ? (member: Union) => void : never) extends (all: infer All) => void
  ? All
  : never;

/** The mcpgen.yaml keys of all kinds. A source's kind is not known until its location has been examined. */
export const PLUGIN_CONFIG_FIELDS: Intersection<(typeof PLUGINS)[number]["configSchema"]["shape"]> = Object.assign(
  {},
  ...PLUGINS.map(({ configSchema }) => configSchema.shape),
);

export type ProjectSourceConfig = SourceConfig & { spec: string } & z.infer<z.ZodObject<typeof PLUGIN_CONFIG_FIELDS>>;
/** The contents of mcpgen.yaml. */
export type ProjectConfig = Omit<CurationConfig, "sources"> & { sources: Record<string, ProjectSourceConfig> };

export function getPlugin({ kind }: { kind: string }): SourcePlugin {
  const plugin = PLUGINS.find((candidate) => candidate.kind === kind);
  if (!plugin) throw new InputError("invalid_project", `Unsupported source kind "${kind}". Upgrade mcpgen.`);
  return plugin as SourcePlugin;
}

export function detectPlugin(location: string): SourcePlugin {
  return PLUGINS.find((plugin) => plugin.matchesLocation(location)) as SourcePlugin;
}

export function listConfigKeys(role: ConfigKeyRole): string[] {
  return PLUGINS.flatMap((plugin) => getPlugin(plugin).configKeys?.[role] ?? []);
}

export function findMinNodeVersion(files: Iterable<string>): string | undefined {
  const versions = new Map(PLUGINS.flatMap((plugin) => Object.entries(getPlugin(plugin).minNodeVersions ?? {})));
  return [...files].map((file) => versions.get(file)).find(Boolean);
}
