import type { Access, Effect } from "../model/access.js";

export const ACCESS_LEVELS = ["read", "write", "all"] as const satisfies Access[];

/** A `credential` operation returns a secret, and requires the same access level as a `destructive` one. */
export const EFFECTS = ["read", "write", "credential", "destructive"] as const satisfies Effect[];

const REQUIRED_ACCESS_BY_EFFECT: Record<Effect, Access> = {
  read: "read",
  write: "write",
  destructive: "all",
  credential: "all",
};

export function getRequiredAccess(effect: Effect): Access {
  return REQUIRED_ACCESS_BY_EFFECT[effect];
}

export function isEffectAllowed(access: Access, effect: Effect): boolean {
  return ACCESS_LEVELS.indexOf(access) >= ACCESS_LEVELS.indexOf(REQUIRED_ACCESS_BY_EFFECT[effect]);
}

export function getStrongestEffect(effects: readonly Effect[]): Effect {
  return EFFECTS.findLast((effect) => effects.includes(effect)) ?? "read";
}
