import { readPackageManifest } from "../installation.js";
import { deduplicate } from "../json/values.js";
import type { Plan } from "../model/plan.js";
import { ACCESS_LEVELS, isEffectAllowed } from "../plan/access.js";
import { getServerDescription } from "../plan/profile.js";
import type { SourceSetup } from "../sources/plugin.js";
import { getPlugin } from "../sources/registry.js";
import { collapseWhitespace } from "./escape.js";
import type { ProjectLayout } from "./layout.js";
import { sanitizeFileName } from "./names.js";
import { listHttpServerVariables, listSourceVariables } from "./variables.js";

const DEVELOPMENT_PACKAGES = ["@modelcontextprotocol/client", "@types/node", "esbuild", "typescript"];
const SEMVER_PATTERN = /^(0|[1-9]\d*)(\.(0|[1-9]\d*)){2}(-[a-z][a-z0-9.-]*)?$/i;

/** Precomputes all values that the templates use. */
export function buildTemplateContext(
  plan: Plan,
  layout: ProjectLayout,
  setups: SourceSetup[],
  importedPackages: Set<string>,
): object {
  const manifest = readPackageManifest();
  const versions = { ...manifest.devDependencies, ...manifest.dependencies };
  const pinVersions = (packages: string[]) =>
    Object.fromEntries(packages.toSorted().map((name) => [name, versions[name]]));
  const typePackages = [...importedPackages]
    .map((name) => `@types/${name}`)
    .filter((name) => Object.hasOwn(versions, name));
  const operations = plan.sources.flatMap(({ name, operations }) =>
    Object.entries(operations).map(([id, operation]) => ({ source: name, operation: id, ...operation })),
  );
  return {
    ...plan,
    serverDescription: getServerDescription(plan),
    packageName: `${sanitizeFileName(plan.name)}-mcp`,
    packageVersion: SEMVER_PATTERN.test(plan.version) ? plan.version : "0.1.0",
    packageDescription: `MCP server for ${collapseWhitespace(plan.title)}`,
    nodeVersion: manifest.engines.node,
    dependencies: pinVersions([...importedPackages].filter((name) => !DEVELOPMENT_PACKAGES.includes(name))),
    devDependencies: pinVersions([...DEVELOPMENT_PACKAGES, ...typePackages]),
    variables: [...listSourceVariables(plan), ...listHttpServerVariables(plan)],
    urlVariables: plan.sources.flatMap(
      (source) => getPlugin(source.connection).listEnvironmentVariables(source)[0]?.name ?? [],
    ),
    sourceSettings: Object.assign({}, ...setups.map(({ settings }) => settings)),
    readmeSections: deduplicate(setups.flatMap(({ readmeSection }) => readmeSection ?? [])),
    ignoredPaths: deduplicate(setups.flatMap(({ ignoredPaths = [] }) => ignoredPaths)),
    hasHooks: setups.some(({ supportsHooks }) => supportsHooks),
    toolsets: layout.toolsets,
    toolCount: plan.tools.length,
    operationCount: operations.length,
    toolCountByAccess: Object.fromEntries(
      ACCESS_LEVELS.map((level) => [level, plan.tools.filter((tool) => isEffectAllowed(level, tool.effect)).length]),
    ),
    example: operations.find(({ effect, input }) => effect === "read" && !input.required?.length) ??
      operations[0] ?? { source: plan.name, operation: "GET /" },
  };
}
