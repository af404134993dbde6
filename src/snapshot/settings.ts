import type { ConventionsConfig } from "../config/schema.js";
import { deduplicate, getOwnProperty } from "../json/values.js";
import type { Envelope } from "../model/http.js";
import type { CallerRules } from "../model/identity.js";
import type { ListShape, PlannedOperation } from "../model/plan.js";
import type { Tool } from "../model/tool.js";
import { formatMembers } from "../text/format-value.js";

// These strings are hashed into fingerprints, so rewording one invalidates the approval of every tool that has it.

const PAGING_KEYS = ["style", "position", "size", "first", "maxSize", "next"];

export function describeConfirmation({ confirm, effect }: Tool): string | undefined {
  if (confirm) return "Runs only if the user agrees.";
  return confirm === false && effect === "destructive" ? "Runs without asking the user." : undefined;
}

/** Clients use `destructiveHint` to decide on confirmation. The `read` and `destructive` effects imply its value. */
export function mayOverwrite({ effect, isAdditive }: Tool): boolean {
  return effect !== "read" && effect !== "destructive" && !isAdditive;
}

/** Describes the `caller` rules that apply to `operations` and `tables`. */
export function describeCaller(caller: CallerRules, operations: PlannedOperation[], tables: string[]): string {
  const { owners, ...otherRules } = caller;
  const claims = operations.flatMap(({ injectedInputs }) => injectedInputs?.claims ?? []);
  const ownershipRules = tables.flatMap((table) => {
    const owner = getOwnProperty(owners, table);
    return owner ? [`rows of ${table}: ${formatMembers(owner) || "shared by all callers"}`] : [];
  });
  const claimRules = deduplicate(claims.map(({ path, claim }) => `input ${path.join(".")} is the claim ${claim}`));
  return [formatMembers(otherRules), ...claimRules.sort(), ...ownershipRules.sort()].filter(Boolean).join("; ");
}

export function describeEnvelope(envelope: Envelope | undefined): string {
  if (!envelope) return "None.";
  const { success, data } = envelope;
  const values = success.values.map((value) => JSON.stringify(value)).sort();
  return `Succeeds if ${success.path.join(".")} is ${values.join(" or ")}. Returns ${data?.join(".") ?? "the whole body"}.`;
}

/** Describes only configurable keys, so that a newly inferred paging property keeps approvals valid. */
export function describePaging({ paging, items }: ListShape, setting: ConventionsConfig["paging"]): string {
  if (!paging) return "None.";
  const keys = [...PAGING_KEYS, ...Object.keys(setting || {})];
  const members = Object.entries({ ...paging, items })
    .filter(([key]) => key === "items" || keys.includes(key))
    .map(([key, value]) => [key, Array.isArray(value) ? value.join(".") : value]);
  return formatMembers(Object.fromEntries(members));
}
