import type { Json, Scalar } from "../json/values.js";
import type { Effect } from "./access.js";
import type { ObjectSchema } from "./schema.js";

/** The properties needed to list and search a tool. */
export interface ToolMetadata {
  name: string;
  toolset: string;
  effect: Effect;
  /** Repeating the call has no additional effect. */
  idempotent?: boolean;
  /** The tool only adds data and never overwrites it. */
  isAdditive?: boolean;
  description: Description;
  /** The portable schema, which every MCP client accepts. */
  inputSchema: ObjectSchema;
  /** Maps each identifier argument to the tool that returns its value, and to the result field if known. */
  suppliers?: Record<string, { tool: string; field?: string }>;
  /** Search terms in addition to the name and the description. */
  keywords?: string;
  /** Previous names that still resolve to the tool. */
  aliases?: string[];
  /** A deprecated tool is searchable, but never listed. */
  deprecated?: boolean;
  /** The tool is available only if its backend's startup check passes. */
  isGuarded?: boolean;
  /** Requires or disables user confirmation. By default, destructive tools confirm if the client supports it. */
  confirm?: boolean;
  /** Tools are listed in ascending rank. */
  rank: number;
  /** The maximum token count of the tool in tools/list. */
  tokens: number;
  /** The hash of the content that an approval covers. */
  fingerprint?: string;
}

export interface Tool extends ToolMetadata {
  source: string;
  steps: Step[];
  /** User-facing labels for the steps, if they differ from the operation ids. */
  operationLabels?: string[];
  /** The steps come from a user-defined workflow. */
  isWorkflow?: boolean;
  /** Object arguments whose properties are treated as top-level arguments. */
  spread?: string[];
  /** Arguments whose schemas are truncated in `inputSchema`. */
  abridged?: string[];
  /** The names of the arguments that control the result, if the tool has them. */
  controls?: { limit?: string; cursor?: string; fields?: string };
  /** The value to return instead of the last step's result. */
  output?: Binding;
}

export interface Description {
  does: string;
  when?: string;
  /** "Do not use" sentences. The first whose `instead` tool is permitted is rendered. The last has no `instead`. */
  avoid: { text: string; instead?: string }[];
  returns?: string;
}

export interface Step {
  operation: string;
  /** In a workflow: the operation's source, if it differs from the tool's source. */
  source?: string;
  /** In a workflow that spans sources: the effect of this operation. */
  effect?: Effect;
  /** Maps each input key of the operation to its binding. */
  input: Record<string, Binding>;
  when?: Condition;
  /** The id that later steps reference. */
  id?: string;
  /** The ids of steps to wait for, in addition to those referenced in `input`. */
  after?: string[];
  /** The key under which the result is added to the main result. If such a step is a read, its failure is non-fatal. */
  include?: string;
  /** The tool that continues this step after the first page or after a job polling timeout. */
  continueWith?: string;
  /** The step runs once per element of this array argument, with the argument bound to the element. */
  each?: string;
  /** The result is the single list item in which one of `fields` equals the value of `argument`. */
  match?: { argument: string; fields: string[] };
  /** The tool call fails unless the response meets all criteria. */
  criteria?: Criterion<Binding>[];
  /** The step repeats until the field at `path` has a value in `succeeded` or `failed`. */
  poll?: { path: string[]; succeeded: Scalar[]; failed: Scalar[] };
  merge?: Merge;
}

/** A read-modify-write update, which merges stored values with the caller's values. */
export interface Merge {
  /** The stored values to send: all omitted fields, redacted fields, or redacted members of the supplied fields. */
  keeps: "all" | "hidden" | "nested";
  /** The operation that reads the record. */
  operation: string;
  /** Maps each input of `operation` to the path of the update input that supplies its value. */
  input: Record<string, string[]>;
  /** For a wrapped record: its path in the read response (`from`) and in the update body (`path`). */
  from?: string[];
  path?: string[];
  /** Fields that the API returns but does not accept. */
  managed?: string[];
}

/** A string binding is an argument name. */
export type Binding =
  | string
  | { value: Json }
  | { step: string; path: string[] }
  /** The last segment of a step's Location header. A string `location` must equal the preceding segment. */
  | { step: string; location: true | string }
  /** The first binding that has a value. */
  | { first: Binding[] }
  /** The concatenation of the bindings. */
  | { join: Binding[] }
  | { items: Binding[] }
  /** The named argument's text, encoded as base64. */
  | { base64: string }
  | {
      fields: Record<string, Binding>;
      /** An object argument that supplies the properties not listed in `fields`. */
      rest?: string;
      /** Send the object even when it is empty. */
      always?: boolean;
    };

export interface Condition {
  given?: string[];
  absent?: string[];
  /** At least one of these arguments is set. */
  either?: string[];
  /** `argument` equals `value` or, if it is an array, contains `value`. */
  chosen?: { argument: string; value: Scalar };
}

/** A step's success criterion, as defined by the Arazzo specification. */
export interface Criterion<Value> {
  /** Omitted for a simple condition. */
  type?: "regex" | "jsonpath";
  /** The runtime expression to which a regex or JSONPath condition is applied. */
  context?: string;
  condition: string;
  /** The binding for each runtime expression that does not refer to the step's own response. */
  values?: Record<string, Value>;
}
