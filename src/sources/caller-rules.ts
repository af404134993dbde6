import { ConfigError } from "../errors/input-error.js";
import { formatTruncatedList } from "../language/words.js";
import type { CallerConfig } from "../model/identity.js";
import type { PlanContext } from "./plugin.js";

const MAX_LISTED_NAMES = 8;

export function getCallerPath({ catalog }: PlanContext, key: keyof CallerConfig): string[] {
  return ["sources", catalog.name, "caller", key];
}

/** Rejects the keys of `caller` that are not in `supportedKeys`. `bind` and `shared` are always supported. */
export function assertCallerKeys(
  context: PlanContext,
  supportedKeys: (keyof CallerConfig)[],
  sourceLabel: string,
): void {
  const keys = Object.keys(context.config.caller ?? {}) as (keyof CallerConfig)[];
  const key = keys.find((candidate) => !["bind", "shared", ...supportedKeys].includes(candidate));
  if (key) throw new ConfigError(getCallerPath(context, key), `"${key}" is not supported for ${sourceLabel}.`);
}

/** With `bind`, every operation and table must be scoped to the caller or listed in `shared`. */
export function assertAllScoped(context: PlanContext, unscopedIds: string[]): void {
  if (unscopedIds.length === 0) return;
  const idList = formatTruncatedList(unscopedIds, MAX_LISTED_NAMES);
  throw new ConfigError(
    getCallerPath(context, "bind"),
    `No binding restricts ${idList} to the caller's data. Exclude them, or list them under shared to allow all callers.`,
  );
}

/** Rejects an entry of `bind` for which `isUsed` returns false. `targetNoun` names what an entry should match. */
export function assertBindingsUsed(
  context: PlanContext,
  targetNoun: string,
  isUsed: (bind: Record<string, string>) => boolean,
): void {
  for (const [name, claim] of Object.entries(context.config.caller?.bind ?? {}))
    if (!isUsed({ [name]: claim }))
      throw new ConfigError([...getCallerPath(context, "bind"), name], `No ${targetNoun} matches "${name}".`);
}
