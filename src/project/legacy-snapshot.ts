import { getOwnProperty, mapValues, omitUndefined } from "../json/values.js";
import type { ServerProfile } from "../model/plan.js";
import type { Tool } from "../model/tool.js";
import type { ArgumentSnapshot, ServerSnapshot, ToolSnapshot } from "../snapshot/types.js";

// Projects of lockfile formats 1 and 2 store the snapshot in two files.
export const LEGACY_DIFF_FILE = "sources/baseline.json";
export const LEGACY_REVIEW_FILE = "sources/dossier.json";

export interface LegacyDiffFile {
  /** Keyed by exposed tool name. */
  tools: Record<string, LegacyDiffTool>;
  inputs: ServerSnapshot["inputDefinitions"];
  outputs: ServerSnapshot["outputDefinitions"];
  originals: Record<string, string>;
}

interface LegacyDiffTool
  extends Pick<
    ToolSnapshot,
    "roles" | "callerRules" | "hosts" | "deprecatedOperations" | "flattenedUnions" | "results"
  > {
  mayOverwrite?: boolean;
  listed: boolean;
  barredAt?: ToolSnapshot["accessLimit"];
  logins: string[];
  addresses?: string;
  hidden?: string[];
  arguments: Record<string, Pick<ArgumentSnapshot, "required" | "schema"> & { sentIn?: string[]; prose?: string }>;
}

export interface LegacyReviewFile {
  profile: Omit<ServerProfile, "description" | "toolsets"> & {
    about: ServerProfile["description"];
    toolsets: Record<string, { covers: string; instructions?: string }>;
  };
  variables: { name: string; about: string; isNeeded: boolean }[];
  tools: Record<string, LegacyReviewTool>;
  shapes: ServerSnapshot["schemaTable"];
}

interface LegacyReviewTool extends Pick<ToolSnapshot, "fingerprint" | "endpoints"> {
  tool: Tool & { shownAs?: string[] };
  sheet: ToolSnapshot["entries"];
  choices?: ToolSnapshot["config"];
  composedAs?: ToolSnapshot["compositionKind"];
  undocumented?: string[];
}

/** Without `diffFile`, the result is sufficient only for a review. */
export function convertLegacySnapshot(reviewFile: LegacyReviewFile, diffFile?: LegacyDiffFile): ServerSnapshot {
  const { about, toolsets, ...profile } = reviewFile.profile;
  return {
    profile: {
      ...profile,
      description: about,
      toolsets: mapValues(toolsets, ({ covers, ...toolset }) => ({ ...toolset, description: covers })),
    },
    variables: reviewFile.variables.map(({ name, about, isNeeded }) => ({
      name,
      description: about,
      isRequired: isNeeded,
    })),
    tools: mapValues(reviewFile.tools, (record) =>
      convertTool(record, getOwnProperty(diffFile?.tools, record.tool.name)),
    ),
    inputDefinitions: diffFile?.inputs ?? {},
    outputDefinitions: diffFile?.outputs ?? {},
    schemaTable: reviewFile.shapes,
  };
}

function convertTool(record: LegacyReviewTool, contract: LegacyDiffTool | undefined): ToolSnapshot {
  const { shownAs, ...metadata } = record.tool;
  const tool = omitUndefined({ ...metadata, operationLabels: shownAs });
  // Servers of format 1 annotate every write as additive, but their tools have no `isAdditive`.
  const isAdditive = contract && tool.effect !== "read" && tool.effect !== "destructive" && !contract.mayOverwrite;
  return {
    tool: isAdditive ? { ...tool, isAdditive } : tool,
    config: record.choices,
    compositionKind: record.composedAs,
    isListed: contract?.listed ?? false,
    roles: contract?.roles,
    accessLimit: contract?.barredAt,
    callerRules: contract?.callerRules,
    hosts: contract?.hosts ?? [],
    credentials: contract?.logins ?? [],
    urlHash: contract?.addresses,
    endpoints: record.endpoints,
    deprecatedOperations: contract?.deprecatedOperations,
    arguments: mapValues(contract?.arguments ?? {}, ({ required, schema, sentIn, prose }) => ({
      required,
      schema,
      locations: sentIn,
      descriptionHash: prose,
    })),
    undocumentedArguments: record.undocumented,
    flattenedUnions: contract?.flattenedUnions,
    results: contract?.results ?? {},
    hiddenFields: contract?.hidden,
    entries: record.sheet,
    fingerprint: record.fingerprint,
  };
}
