/** The stable value of `error.code`. Documented in docs/library.md. */
export type ErrorCode =
  /** An argument or option is invalid. */
  | "invalid_option"
  /** mcpgen.yaml is invalid. */
  | "invalid_config"
  /** A spec, SQL script or other input file is malformed or unsupported. */
  | "invalid_input"
  /** A file, URL or database cannot be read. */
  | "source_unavailable"
  /** A server rejected the credentials, or requires credentials. */
  | "unauthorized"
  /** A required environment variable is unset. */
  | "missing_setting"
  /** An environment variable or `.env` is invalid. */
  | "invalid_setting"
  | "limit_exceeded"
  /** The directory is not a project, or a project file is missing or corrupt. */
  | "invalid_project"
  /** The project must be regenerated first. */
  | "project_outdated"
  /** Writing would overwrite a user's edit or a concurrent change. */
  | "conflict"
  /** A restriction in mcpgen.yaml no longer matches the source, so continuing would widen access. */
  | "stale_restriction"
  /** The project's code cannot be compiled or started. */
  | "build_failed";
