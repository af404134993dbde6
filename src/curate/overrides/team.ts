import type { CurationConfig } from "../../config/schema.js";
import { ConfigError } from "../../errors/input-error.js";
import { isEmpty } from "../../json/values.js";
import type { Access } from "../../model/access.js";
import type { TeamConfig } from "../../model/team-config.js";
import { assertKnownName } from "./selection.js";

export function getSourceAccess({ sources }: CurationConfig): Record<string, Access> | undefined {
  const accessEntries = Object.entries(sources).flatMap(([name, { access }]) => (access ? [[name, access]] : []));
  return accessEntries.length > 0 ? Object.fromEntries(accessEntries) : undefined;
}

/** Validates the constraints between the keys of `team`. */
export function validateTeamConfig(team: TeamConfig | undefined): TeamConfig | undefined {
  if (!team) return undefined;
  if (team.oauth && team.gateway)
    throw new ConfigError(["team", "gateway"], "team.gateway and team.oauth are mutually exclusive. Remove one.");
  const issuerKey = team.oauth ? "oauth" : team.gateway && "gateway";
  if (issuerKey && isEmpty(team.roles))
    throw new ConfigError(["team", issuerKey], `team.${issuerKey} requires at least one role. Add team.roles.`);
  const roles = Object.keys(team.roles ?? {});
  for (const [name, key] of Object.entries(team.keys ?? {}))
    for (const role of key.roles ?? []) assertKnownName(role, roles, "role", ["team", "keys", name, "roles"]);
  return team;
}
