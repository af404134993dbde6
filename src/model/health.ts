import type { Json } from "../json/values.js";

/** A new value for .env or mcpgen.yaml. An omitted `value` unsets `variable`. `<…>` marks a placeholder. */
export type ConfigChange = { variable: string; value?: string } | { setting: string[]; value: Json };

export interface HealthIssue {
  kind: "project" | "variable" | "address" | "credentials" | "response" | "schema";
  message: string;
  details?: string[];
  changes: ConfigChange[];
  /** True if the fix requires `mcpgen generate` even when mcpgen.yaml is unchanged. */
  requiresGeneration?: boolean;
}

/** The result of checking one source. */
export interface HealthCheckResult {
  issues: HealthIssue[];
  passed: string[];
  /** Skipped checks and other information that does not affect the exit status. */
  notes: string[];
}

/** A line-based edit of a project file. */
export interface FileFix {
  file: string;
  /** The 1-based start line. Omitted if `file` does not exist. */
  line?: number;
  /** The number of existing lines that `text` replaces. */
  replaces: number;
  text: string;
}

export interface Finding extends Pick<HealthIssue, "kind" | "message"> {
  source?: string;
  details: string[];
  mends: FileFix[];
  /** The command to run after applying the fixes. */
  command?: string;
}

export interface HealthReport {
  findings: Finding[];
  sources: ({ name: string } & Omit<HealthCheckResult, "issues">)[];
}
