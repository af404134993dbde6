import type { Effect } from "./access.js";
import type { Diagnostic, SourceLocation } from "./diagnostic.js";
import type { Paging } from "./plan.js";
import type { Definitions, Schema } from "./schema.js";
import type { Connection, OperationBinding } from "./source.js";

/** The operations of a source, independent of the source format. */
export interface Catalog<SourceConnection = Connection, Binding = OperationBinding> {
  name: string;
  title: string;
  description?: string;
  version?: string;
  operations: Operation<Binding>[];
  definitions: Definitions;
  connection: SourceConnection;
  /** Data that only the plugin and the backend of the source read, such as table definitions. */
  metadata?: unknown;
  diagnostics: Diagnostic[];
}

export interface Operation<Binding = OperationBinding> {
  /** Such as `GET /pets/{id}`, with the path as declared in the source, or `SELECT film (by key)`. */
  id: string;
  /** The name declared in the source, such as an operationId. */
  label?: string;
  summary?: string;
  description?: string;
  groups: string[];
  deprecated?: boolean;
  /** The source declares authentication as required. Configured credentials are sent regardless. */
  requiresAuth?: boolean;
  /** The kind of HTTP method or SQL statement. The inferred effect may differ from it. */
  form: "fetch" | "probe" | "submit" | "replace" | "patch" | "remove";
  /** The segments from the root of the source to the target resource. */
  route: RouteSegment[];
  inputs: Input[];
  output: Output;
  binding: Binding;
  /** Shown in a review if `id` does not determine what runs, such as a per-operation host or a user-defined statement. */
  target?: string;
  hints?: OperationHints;
  location: SourceLocation;
}

/** Facts that the source declares about an operation, which curation would otherwise infer. */
export interface OperationHints {
  verb: string;
  /** The words that follow `verb` in the tool name. */
  object: string[];
  /** The singular noun for one record. */
  noun: string[];
  effect: Effect;
  /** Set if the output is an array of records. With `includesAllFields`, no item field is omitted. */
  list?: { paging?: Paging; includesAllFields?: boolean };
  /**
   * `does` and `returns` are sentences. Each `avoid` text follows "Do not use", and `instead` names the alternative
   * operation. The last entry has no `instead`.
   */
  description: { does: string; avoid: { text: string; instead?: string }[]; returns: string };
  /** Operations that the result can include. `inputs` maps each of their inputs to the result field that supplies it. */
  relations?: { name: string; operation: string; inputs: Record<string, string> }[];
  /** Enables lookup by name: the `input` that accepts the name, the result `field` that holds it, and its `label`. */
  lookup?: { input: string; field: string; label: string };
  /** Keyed by input or field name. */
  inputs?: Record<string, InputHints>;
  /** The operation is removed if the config excludes every operation of one of these resources. */
  requiredResources?: string[];
  /** User-facing labels for the operation, such as `SELECT film`. */
  displayLabels: string[];
  /** Added to the operation's ranking score. */
  rankBonus?: number;
  /** The result is also published as an MCP resource. */
  resource?: { name: string; description: string };
  /** The tool is available only if the backend's runtime check passes. */
  isGuarded?: boolean;
  /** The operation could bypass `caller` rules, so it is excluded if the source has any. */
  canBypassCallerRules?: boolean;
}

export type RouteSegment = { text: string } | { input: string };

export interface Input {
  /** Unique within the operation. */
  key: string;
  /** The name declared in the source. */
  name: string;
  /** A route identifier, an option that modifies the call, or the request payload. */
  role: "identifier" | "option" | "payload";
  required: boolean;
  schema: Schema;
}

/** Facts that the source declares about an input or a payload field. */
export interface InputHints {
  /** The value references `field` of a record in `resource`, which is the first segment of that record's route. */
  refersTo?: { resource: string; field: string };
  /** The input is removed if the config excludes every operation of one of these resources. */
  requiredResources?: string[];
  /** User-facing labels for the additional statements that run if this input is set. */
  displayLabels?: string[];
  /** The input is accepted, but the tool's schema lists only its name. */
  isMinor?: boolean;
  /** The description is never truncated. */
  isVerbatim?: boolean;
}

export interface Output {
  kind: "json" | "stream" | "text" | "binary" | "none" | "unknown";
  schema?: Schema;
  /** The declared success status: 201 Created or 202 Accepted. */
  outcome?: "created" | "accepted";
  /** The lower-case names of the declared success response headers. */
  headers?: string[];
}
