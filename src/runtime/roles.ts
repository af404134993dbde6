import type { Access, Effect } from "../model/access.js";
import type { ServerProfile } from "../model/plan.js";
import type { Role } from "../model/team-config.js";
import { ACCESS_LEVELS, isEffectAllowed } from "../plan/access.js";
import { formatSuggestion } from "../text/suggestion.js";
import { isCustomTool, type RegisteredTool } from "./registered-tool.js";

export function canUseTool(role: Role, tool: RegisteredTool): boolean {
  const { toolsets, tools } = role;
  const isSelected = !(toolsets ?? tools) || toolsets?.includes(tool.toolset) || tools?.includes(tool.name);
  if (!isSelected || !isEffectAllowed(role.access ?? "read", tool.effect)) return false;
  // A custom tool's sources are unknown, so a role with `sources` must select the tool or its toolset explicitly.
  if (isCustomTool(tool)) return !role.sources || Boolean(toolsets ?? tools);
  // Workflow steps are authorized individually.
  return tool.isWorkflow === true || canAccessSource(role, tool.source, tool.effect);
}

export function canAccessSource(role: Role, source: string, effect: Effect): boolean {
  return isEffectAllowed(role.access ?? "read", effect) && (role.sources?.includes(source) ?? true);
}

export function getAccessRank({ access = "read" }: Role): number {
  return ACCESS_LEVELS.indexOf(access);
}

/** Returns the highest access level of `roles`, capped at `maxAccess`. */
export function getEffectiveAccess(roles: Role[], maxAccess: Access): Access {
  const highestRank = Math.max(0, ...roles.map(getAccessRank));
  return ACCESS_LEVELS[Math.min(highestRank, ACCESS_LEVELS.indexOf(maxAccess))] as Access;
}

export function isUnrestrictedRole({ toolsets, tools, sources }: Role): boolean {
  return !(toolsets ?? tools ?? sources);
}

/** Finds role references to undefined names. Custom tools are reliably known only at runtime. */
export function findUnknownRoleReferences(
  { team, toolsets, prompts = [] }: ServerProfile,
  sources: string[],
  registeredTools: RegisteredTool[],
): { name: string; message: string }[] {
  const validNames = {
    toolsets: [...Object.keys(toolsets), ...registeredTools.map(({ toolset }) => toolset)],
    tools: registeredTools.map(({ name }) => name),
    sources,
    prompts: prompts.map(({ name }) => name),
  };
  return Object.entries(team?.roles ?? {}).flatMap(([roleName, role]) =>
    Object.entries(validNames).flatMap(([key, names]) =>
      (role[key as keyof typeof validNames] ?? [])
        .filter((name) => !names.includes(name))
        .map((name) => ({
          name,
          message: `mcpgen.yaml: team.roles.${roleName}.${key}: unknown name "${name}".${formatSuggestion(name, names)}`,
        })),
    ),
  );
}
