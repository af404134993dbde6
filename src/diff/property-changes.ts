import { EFFECTS } from "../plan/access.js";
import { findDifferences } from "../snapshot/compare.js";
import { mayOverwrite } from "../snapshot/settings.js";
import type { ToolSnapshot } from "../snapshot/types.js";
import { type ChangeKind, createChange, type ToolChange } from "./change.js";

type Properties = ReturnType<typeof getProperties>;
/** Each candidate is `false` if it does not apply. */
type Classifier = (before: Properties, after: Properties) => ([kind: ChangeKind, summary: string] | false)[];

const CONFIRMATION_SUMMARIES = {
  required: "User confirmation is now required, so clients without elicitation are rejected.",
  optional: "User confirmation is now requested if the client supports it.",
  none: "User confirmation is no longer requested.",
};

/** A classifier runs only if its property differs. An added restriction is breaking, and a removed one needs review. */
const CLASSIFIERS: Partial<Record<keyof Properties, Classifier>> = {
  effect: (before, after) => [
    [
      EFFECTS.indexOf(after.effect) > EFFECTS.indexOf(before.effect) ? "effectStrengthened" : "effectWeakened",
      `Effect changed from ${before.effect} to ${after.effect}.`,
    ],
  ],
  mayOverwrite: (before, after) => [
    before.effect === after.effect && [
      "confirmation",
      `destructiveHint changed: the tool ${after.mayOverwrite ? "may overwrite data" : "only adds data"}.`,
    ],
  ],
  confirmation: (before, after) => [
    (before.effect === after.effect || [before.confirmation, after.confirmation].includes("required")) && [
      after.confirmation === "required" ? "accessRestricted" : "confirmation",
      CONFIRMATION_SUMMARIES[after.confirmation],
    ],
  ],
  accessLimit: (before, after) => [
    !before.accessLimit && ["accessRestricted", `The tool's source is limited to ${after.accessLimit} access.`],
    !after.accessLimit && ["accessWidened", "The source's access level now allows the tool."],
  ],
  // Enabling or disabling roles is reported once as a `team` change, not for each tool.
  roles: (before, after) =>
    before.roles && after.roles
      ? [
          listMissingItems("accessRestricted", "Removed from roles", before.roles, after.roles),
          listMissingItems("accessWidened", "Added to roles", after.roles, before.roles),
        ]
      : [],
  callerRules: (before, after) => [
    listMissingItems("accessRestricted", "Added caller rules", after.callerRules, before.callerRules, "; "),
    listMissingItems("accessWidened", "Removed caller rules", before.callerRules, after.callerRules, "; "),
  ],
  hosts: (before, after) => [
    (before.urlHash !== after.urlHash || !after.urlHash) && [
      "host",
      `Host changed ${formatTransition(before.hosts, after.hosts)}.`,
    ],
  ],
  credentials: (before, after) => [
    ["auth", `Credentials changed ${formatTransition(before.credentials, after.credentials)}.`],
  ],
  isDeprecated: (_, after) => [
    after.isDeprecated && ["deprecation", "Deprecated: available only through search_tools."],
  ],
  deprecatedOperations: (before, { isDeprecated, deprecatedOperations }) => [
    !isDeprecated &&
      deprecatedOperations.length > before.deprecatedOperations.length && [
        "deprecation",
        `Calls deprecated operations: ${deprecatedOperations.join(", ")}.`,
      ],
  ],
  toolset: (before, after) => [["toolset", `Toolset changed from ${before.toolset} to ${after.toolset}.`]],
  isListed: (_, { isListed, isDeprecated }) => [
    isListed && ["listing", "Added to tools/list."],
    !(isListed || isDeprecated) && [
      "listing",
      "Removed from tools/list to stay within maxTools and maxTokens. Still available through search_tools.",
    ],
  ],
};

/** Classifies the differences in a tool's effect, access rules, target and listing. */
export function diffProperties(oldTool: ToolSnapshot, newTool: ToolSnapshot): ToolChange[] {
  const [before, after] = [getProperties(oldTool), getProperties(newTool)];
  return findDifferences(before, after)
    .flatMap(({ path: [property] }) => CLASSIFIERS[property as keyof Properties]?.(before, after) ?? [])
    .filter((candidate) => candidate !== false)
    .map(([kind, summary]) => createChange(newTool.tool.name, kind, summary, [summary]));
}

function getProperties(snapshot: ToolSnapshot) {
  const { tool, accessLimit, roles, callerRules = [], hosts, urlHash, credentials, isListed } = snapshot;
  const { effect, confirm, toolset } = tool;
  return {
    effect,
    mayOverwrite: mayOverwrite(tool),
    confirmation: confirm ? "required" : effect === "destructive" && confirm !== false ? "optional" : "none",
    accessLimit,
    roles,
    callerRules,
    hosts,
    urlHash,
    credentials,
    isDeprecated: tool.deprecated ?? false,
    deprecatedOperations: snapshot.deprecatedOperations ?? [],
    toolset,
    isListed,
  } as const;
}

/** Lists the `items` that are not in `otherItems`, or returns false if there are none. */
function listMissingItems(
  kind: ChangeKind,
  title: string,
  items: readonly string[],
  otherItems: readonly string[],
  separator = ", ",
): ReturnType<Classifier>[number] {
  const missingItems = items.filter((item) => !otherItems.includes(item));
  return missingItems.length > 0 && [kind, `${title}: ${missingItems.join(separator)}.`];
}

function formatTransition(oldValues: string[], newValues: string[]): string {
  return `from ${oldValues.join(" or ") || "none"} to ${newValues.join(" or ") || "none"}`;
}
