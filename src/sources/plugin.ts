import type { ZodObject } from "zod";
import type { SourceConfig, Workflow } from "../config/schema.js";
import type { Catalog } from "../model/catalog.js";
import type { Diagnostic, SourceLocation } from "../model/diagnostic.js";
import type { EnvironmentVariable } from "../model/environment-variables.js";
import type { HealthCheckResult } from "../model/health.js";
import type { Plan, PlannedOperation, PlannedSource, SourceContents } from "../model/plan.js";
import type { Connection, OperationBinding } from "../model/source.js";
import type { Step, Tool } from "../model/tool.js";
import type { BackendOptions, SourceDefinition } from "../runtime/index.js";

/** Everything that differs between kinds of source. The stages call these members and never test `kind`. */
export interface SourcePlugin<Config = SourceConfig, Conn = Connection, Binding = OperationBinding> {
  /** Also the tag on the source's connection and bindings. */
  kind: string;
  /** The keys that this kind adds under `sources.NAME` in mcpgen.yaml. */
  configSchema: ZodObject;
  /** The keys of `configSchema` that mcpgen.yaml handling treats specially. */
  configKeys?: Partial<Record<ConfigKeyRole, string[]>>;
  matchesLocation(location: string): boolean;
  loadCatalog(config: Config & { spec: string }, context: LoadContext<Config>): Promise<LoadedCatalog>;
  /** Applies `context.config` to the connection, bindings and metadata of the curated `source`. */
  planSource(source: PlannedSource<Conn, Binding>, context: PlanContext<Config>): PlannedSource<Conn, Binding>;
  /** The first variable is the one that overrides the source's URL. */
  listEnvironmentVariables(source: PlannedSource<Conn, Binding>): EnvironmentVariable[];
  describeSetup(source: PlannedSource<Conn, Binding>, plan: Plan): SourceSetup;
  describeTarget(operation: PlannedOperation<Binding>, connection: Conn): OperationTarget;
  /** The returned texts are hashed into the fingerprint of `tool`, so rewording one invalidates approvals. */
  describeBehavior(tool: Tool, steps: Step[], source: ServedSource<Conn, Binding>, catalog?: Catalog): SourceBehavior;
  /** Sends only read-only requests. */
  runHealthChecks(context: CheckContext<Config, Conn, Binding>): Promise<HealthCheckResult>;
  /** Returns the backend module, then the optional and child process modules that `source` needs, relative to src. */
  listBackendModules(source: PlannedSource<Conn, Binding>): [string, ...string[]];
  /** The Node version that a built file requires, by its path in the project, if higher than the runtime's. */
  minNodeVersions?: Record<string, string>;
}

/**
 * `path`: the value is one or more paths, relative to the project. `copy`: a change invalidates the copy in sources/.
 * `entries`: each member references an element of the source, and is ignored once that element is removed.
 */
export type ConfigKeyRole = "path" | "copy" | "entries";

export interface SourceDocument {
  url: URL;
  bytes: Buffer;
}

export interface DocumentReader extends SourceDocument {
  readDocument(url: URL): Promise<Buffer>;
}

export interface LoadContext<Config = SourceConfig> {
  /** Undefined if the plugin must derive the name from the source. */
  name?: string;
  /** The key under `sources` in mcpgen.yaml. Undefined for a new source. */
  configKey?: string;
  projectDirectory?: string;
  /** Set if the source must be read from its copy under sources/. */
  copy?: DocumentReader;
  /** Calls `build`, and retries without any config entry that it rejects and that a change of the source invalidated. */
  applyConfig<Result extends Catalog>(build: (config: Config) => Result): Result;
  warn(message: string): void;
}

export interface LoadedCatalog {
  catalog: Catalog;
  /** The documents to store under sources/. The main document is first. */
  documents: SourceDocument[];
  /** The referenced documents that could not be read. */
  unreadable?: { url: URL; cause: string }[];
  /** User-maintained documents that accompany the source, such as overlays. */
  companions?: SourceDocument[];
  /** File URLs are watched for changes, and any other URL is polled. */
  watchUrls: URL[];
  /** `getPayloadPath` returns the location of the payload in an operation's response. */
  importWorkflows?(getPayloadPath: (operationId: string) => string[]): ImportedWorkflows;
  /** Creates the project files that are not generated, such as a seed database. */
  initializeProject?(directory: string): Promise<void>;
  /** Loads the backend in this process, for a server without a project. */
  loadBackend: SourceDefinition["loadBackend"];
}

export interface ImportedWorkflows {
  workflows: { name: string; workflow: Workflow; location: SourceLocation }[];
  /** A workflow that uses an unsupported feature is skipped entirely, with a diagnostic. */
  diagnostics: Diagnostic[];
}

export interface PlanContext<Config = SourceConfig> {
  catalog: Catalog;
  config: Config;
  /** Returns the ids of the operations that match `patterns`. `configPath` locates them in mcpgen.yaml. */
  selectOperations(patterns: string[], configPath: string[]): Set<string>;
  /** Whether a claim in `bind` restricts the operation to the caller's records. */
  isScopedToCaller(operationId: string, bind: Record<string, string>): boolean;
}

/** The source's contribution to the generated project and its documentation. */
export interface SourceSetup {
  /** Descriptions of the `MCP_` variables that apply to this kind, by name. */
  settings?: Record<string, string>;
  /** Printed after a generation. */
  hints?: string[];
  /** Markdown to add to the project's README. */
  readmeSection?: string;
  /** Lines to add to .gitignore. */
  ignoredPaths?: string[];
  /** `template` is a Handlebars file, relative to the package root. */
  files?: { path: string; template: string; context: object }[];
  supportsHooks?: boolean;
}

/** The destination of an operation's calls. `diff` reports a change of any member. */
export interface OperationTarget {
  host: string;
  /** The method and full URL, if the operation has them. */
  url?: string;
  /** One description per alternative set of credentials. */
  credentials: string[];
  /** The key of the operation's entry in `CallerRules.owners`. */
  table?: string;
}

/** The source data that is available to a running server. */
export type ServedSource<Conn = Connection, Binding = OperationBinding> = Omit<
  SourceContents<Binding>,
  "definitions"
> & { connection: Conn };

export interface SourceBehavior {
  /** How the steps access each table, by table id. */
  tables?: Record<string, string>;
  /** By label. An empty text stands for a default. */
  settings?: Record<string, string>;
  /** The entries of the source's `show` list that `tables` already describes. */
  describedFields?: string[];
}

/** A source's runtime options, with the catalog and config that the server was generated from. */
export interface CheckContext<Config = SourceConfig, Conn = Connection, Binding = OperationBinding>
  extends Omit<BackendOptions, "connection" | "contents">,
    Pick<LoadedCatalog, "documents"> {
  name: string;
  catalog: Catalog<Conn, Binding>;
  config: Config & { spec: string };
  connection: Conn;
  contents: SourceContents<Binding>;
  /** The tools that the server exposes. */
  tools: Tool[];
}
