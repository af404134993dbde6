import { ConfigError } from "../../errors/input-error.js";
import type { Catalog, Operation } from "../../model/catalog.js";
import type { LockState } from "../../model/lock-state.js";
import { findLockedOperation } from "../../plan/lock-state.js";
import { formatSuggestion } from "../../text/suggestion.js";
import { matchesWildcardPattern } from "../../text/wildcard.js";
import type { Action } from "../analysis/action.js";

export type ConfigPath = ConfigError["path"];

/** Returns the names that select an operation in mcpgen.yaml, in addition to those declared by its source. */
export type AliasResolver = (action: Action) => string[];

/** Selects operations by toolset, tag, tool name, `GET /path`, path or operationId. */
export class OperationSelector {
  private readonly namesByAction: Map<Action, string[]>;

  constructor(actions: Action[], getAliases: AliasResolver) {
    const listNames = (action: Action): string[] => {
      const { id, label, groups } = action.operation;
      return [...getAliases(action), id, id.replace(/^\S+ /, ""), ...groups, ...(label ? [label] : [])];
    };
    this.namesByAction = new Map(actions.map((action) => [action, listNames(action)]));
  }

  /** `*` matches any text. Throws if a pattern matches nothing, because a mistyped exclusion would expose a tool. */
  selectActions(patterns: readonly string[], path: ConfigPath): Set<Action> {
    const actions = patterns.flatMap((pattern, index) => {
      const isMatch = (name: string): boolean => matchesWildcardPattern(name, pattern);
      const matches = [...this.namesByAction].filter(([, names]) => names.some(isMatch));
      if (matches.length > 0) return matches.map(([action]) => action);
      const hint = formatSuggestion(pattern, [...this.namesByAction.values()].flat());
      throw new ConfigError([...path, index], `"${pattern}" matches no toolset, tag, tool, path or operation.${hint}`);
    });
    return new Set(actions);
  }
}

/** Resolves `name`, which is `GET /path`, an operationId, or a previous name recorded in `lockState`. */
export function resolveOperation(catalog: Catalog, lockState: LockState, name: string, path: ConfigPath): Operation {
  const { operations } = catalog;
  const id = name
    .trim()
    .replace(/^[a-z]+(?= +\/)/i, (method) => method.toUpperCase())
    .replace(/ +/, " ");
  const matchedOperation =
    operations.find((operation) => operation.id === id) ??
    operations.find(({ label }) => label === name) ??
    operations.find((operation) => findLockedOperation(lockState, catalog.name, operation.id)?.formerly?.includes(id));
  if (matchedOperation) return matchedOperation;
  const operationNames = operations.flatMap(({ id, label }) => (label ? [id, label] : id));
  throw new ConfigError(path, `Unknown operation "${name}".${formatSuggestion(name, operationNames)}`);
}

export function assertKnownName(name: string, names: string[], kind: string, path: ConfigPath): void {
  if (!names.includes(name)) throw new ConfigError(path, `Unknown ${kind} ${name}.${formatSuggestion(name, names)}`);
}
