import { getOwnProperty } from "../../json/values.js";
import type { LockedOperation } from "../../model/lock-state.js";
import { findUnusedName, renameArguments } from "../arguments/argument.js";
import type { ToolCandidate } from "../candidate.js";

/** Existing callers use these as control arguments, so a newly added operation input must not shadow them. */
const CONTROL_ARGUMENTS = ["limit", "cursor", "fields", "include"].map((name) => ({ name }));

/** Identifiers are keyed by position, because a new spec version may rename them. */
function getArgumentKeys({ args }: ToolCandidate): string[] {
  let identifierIndex = 0;
  return args.map(({ role, inputPath, name }) =>
    role === "identifier" ? `#${identifierIndex++}` : (inputPath ?? name),
  );
}

export function indexArgumentNames(candidate: ToolCandidate): Record<string, string> {
  const keys = getArgumentKeys(candidate);
  return Object.fromEntries(candidate.args.map(({ name }, index) => [keys[index], name]));
}

/** Restores the argument names in `lockedOperation`. New arguments get unused names. */
export function applyLockedArgumentNames(candidate: ToolCandidate, lockedOperation?: LockedOperation): ToolCandidate {
  if (!lockedOperation?.arguments) return candidate;
  const lockedNames = getArgumentKeys(candidate).map((key) => getOwnProperty(lockedOperation.arguments, key));
  const usedArguments = lockedNames.flatMap((name) => (name === undefined ? [] : { name }));
  const newNames = new Map<string, string>();
  for (const [index, { name, role }] of candidate.args.entries()) {
    const hasControls = role !== "paging" && candidate.effect === "read";
    const args = hasControls ? [...usedArguments, ...CONTROL_ARGUMENTS] : usedArguments;
    const prefix = role === "field" ? "body" : "request";
    const finalName = lockedNames[index] ?? findUnusedName({ args }, name, `${prefix}_${name}`);
    usedArguments.push({ name: finalName });
    if (finalName !== name) newNames.set(name, finalName);
  }
  return newNames.size > 0 ? renameArguments(candidate, newNames) : candidate;
}
