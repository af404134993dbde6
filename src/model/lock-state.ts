import type { Condition } from "./tool.js";

/** Previous curation decisions, which are preserved because prompts and allowlists depend on them. */
export interface LockState {
  /** Keyed by generated tool name. Includes tools that the config excludes. */
  tools: Record<string, LockedTool>;
  /** Keyed by source, then by operation id. */
  operations: Record<string, Record<string, LockedOperation>>;
  /** Maps the name of each removed tool to its operation. Only that operation may reuse the name. */
  retired: Record<string, string>;
}

export interface LockedTool {
  source: string;
  /** The tool's main operations. */
  members: LockedMember[];
  /** Maps each value of the `include` argument to its operation. */
  parts?: Record<string, string>;
  /** The argument that accepts a name instead of an id. */
  lookup?: string;
  toolset: string;
  rank: number;
  /** The tool named in the "Do not use" sentence. */
  sibling?: string;
}

export interface LockedMember {
  operation: string;
  /** For a tool with several members: the condition that selects this member, and its identifiers' argument names. */
  when?: Condition;
  identifiers?: string[];
}

export interface LockedOperation {
  label?: string;
  groups?: string[];
  /** Argument names, keyed by input path. `#0` is the first identifier. */
  arguments?: Record<string, string>;
  /** Previous names of the operation that mcpgen.yaml still references. */
  formerly?: string[];
  /** The operation is new, and `formerly` holds only previous names of its group or path prefix. Never stored. */
  isNew?: boolean;
  /** The operation is new, and is excluded until it is listed in `admit`. */
  waiting?: boolean;
}

/** A locked decision that a higher-priority rule overrode. */
export interface LockConflict {
  tool: string;
  reason: string;
}
