export interface ReadOptions {
  /** The project directory, which does not have to exist. Default: NAME-mcp. */
  project?: string;
  /** The server name, which is also the prefix of its environment variables. */
  name?: string;
  /** The API base URL. Overrides the URL in the spec. */
  baseUrl?: string;
  /** The dialect of SQL files, if it cannot be detected. */
  dialect?: "postgres" | "mysql" | "sqlite";
}

/** The result of `read`, to be passed to `curate`. */
export interface Sources {
  readonly project: string;
  /** The operation IDs by source name. */
  readonly operations: Readonly<Record<string, readonly string[]>>;
}

/** An omitted option defaults to its value in the project's mcpgen.yaml. */
export interface CurateOptions {
  access?: "read" | "write" | "all";
  include?: string[];
  exclude?: string[];
  maxTools?: number;
}

export interface Tool {
  name: string;
  description: string;
  inputSchema: object;
  annotations: { readOnlyHint?: boolean; destructiveHint?: boolean; idempotentHint?: boolean };
  effect: "read" | "write" | "destructive" | "credential";
  toolset: string;
  /** Whether the tool is in tools/list. Unlisted tools are available through search. */
  listed: boolean;
  operations: string[];
}

/** The result of `curate`: a planned server that is not yet written to disk. */
export interface Server {
  /** The generated tools that the access level permits. */
  readonly tools: readonly Tool[];
  readonly skipped: readonly { operation: string; reason: string }[];
  readonly warnings: readonly string[];
}

export interface Change {
  tool: string;
  severity: "breaking" | "review" | "safe";
  summary: string;
}

export interface Emitted {
  /** Like `removed`, relative to the project directory. */
  written: string[];
  removed: string[];
  /** Merge conflicts, and seed data that could not be imported. */
  warnings: string[];
}
