export const CHANGE_SEVERITIES = ["breaking", "review", "safe"] as const;
export type ChangeSeverity = (typeof CHANGE_SEVERITIES)[number];

/** Maps each kind to `[severity, report heading, isAdditive]`. An additive change requires a minor version bump. */
export const CHANGE_KINDS = {
  toolRemoved: ["breaking", "Removed tools"],
  toolRenamed: ["breaking", "Renamed tools without an alias"],
  lockConflict: ["breaking", "Lockfile conflicts"],
  effectStrengthened: ["breaking", "Stronger effects"],
  operationRemoved: ["breaking", "Operations removed from tools"],
  teamAccessRestricted: ["breaking", "Team settings that may deny access to callers"],
  accessRestricted: ["breaking", "Tools with restricted access"],
  argumentRemoved: ["breaking", "Removed arguments"],
  argumentRequired: ["breaking", "Newly required arguments"],
  argumentNarrowed: ["breaking", "Narrowed arguments"],
  resultFieldRemoved: ["breaking", "Removed result fields"],
  resultTypeChanged: ["breaking", "Result fields with a changed type"],
  access: ["review", "Tools newly allowed by the default access level"],
  effectWeakened: ["review", "Weaker effects, allowed at a lower access level"],
  accessWidened: ["review", "Tools with wider access", true],
  confirmation: ["review", "Changed confirmation behavior"],
  team: ["review", "Changed team settings"],
  hiddenFieldReplaced: ["review", "Hidden result fields that may have been renamed"],
  method: ["review", "Changed HTTP methods"],
  argumentMoved: ["review", "Changed argument locations"],
  host: ["review", "Changed hosts"],
  auth: ["review", "Changed credentials"],
  behavior: ["review", "Changed settings or table access"],
  deprecation: ["review", "Deprecated tools"],
  toolAliased: ["review", "Renamed tools with an alias"],
  toolAdded: ["review", "New tools", true],
  operationAdded: ["review", "Operations added to tools", true],
  resultFieldAdded: ["review", "New result fields", true],
  description: ["review", "Changed descriptions"],
  argumentDescription: ["review", "Changed argument descriptions"],
  upstreamDescription: ["review", "Upstream description changes not reflected in the tool"],
  argumentAdded: ["safe", "New optional arguments", true],
  argumentWidened: ["safe", "Widened arguments", true],
  argumentMetadata: ["safe", "Changed argument defaults, formats or deprecation"],
  derivedDescription: ["safe", "Descriptions regenerated for changed arguments or results"],
  resultValues: ["safe", "Result fields with new possible values"],
  pathChanged: ["safe", "Changed operation paths"],
  serverFeature: ["safe", "Transports, metrics and traces"],
  toolset: ["safe", "Changed toolsets"],
  listing: ["safe", "Tools added to or removed from tools/list"],
  operationPending: ["safe", "New operations pending admission"],
} as const satisfies Record<string, readonly [ChangeSeverity, string, boolean?]>;

export type ChangeKind = keyof typeof CHANGE_KINDS;

export interface ToolChange {
  tool: string;
  severity: ChangeSeverity;
  summary: string;
  kind: ChangeKind;
  /** Tool-independent descriptions of the change. Reports group tools that have an identical cause. */
  causes: string[];
  /** For `hiddenFieldReplaced`: the `hide` entry that matched the removed field. */
  hideEntry?: string;
}

export function createChange(tool: string, kind: ChangeKind, summary: string, causes: string[] = []): ToolChange {
  return { tool, severity: CHANGE_KINDS[kind][0], summary, kind, causes };
}

/** Returns one change that lists `items`, or none if `items` is empty. */
export function reportItems(
  tool: string,
  kind: ChangeKind,
  title: string,
  items: string[],
  causes?: string[],
): ToolChange[] {
  return items.length > 0 ? [createChange(tool, kind, `${title}: ${items.join(", ")}.`, causes)] : [];
}

/** The fields of a change that JSON reports and the library expose. */
export type PublicChange = Pick<ToolChange, "tool" | "severity" | "summary">;

export function convertToPublicChange({ tool, severity, summary }: ToolChange): PublicChange {
  return { tool, severity, summary };
}

export type VersionBump = "major" | "minor" | "patch" | "none";

export function getVersionBump(changes: ToolChange[]): VersionBump {
  if (changes.some(({ severity }) => severity === "breaking")) return "major";
  if (changes.some(({ kind }) => CHANGE_KINDS[kind].length > 2 || kind === "deprecation")) return "minor";
  return changes.length > 0 ? "patch" : "none";
}
