import type { ToolConfig } from "../config/schema.js";
import type { Access } from "../model/access.js";
import type { Operation } from "../model/catalog.js";
import type { EnvironmentVariable } from "../model/environment-variables.js";
import type { ServerProfile } from "../model/plan.js";
import type { Definitions, Schema } from "../model/schema.js";
import type { Tool } from "../model/tool.js";

/** The output of a generation. `diff` compares it with the next one, and `review` with the approvals. */
export interface ServerSnapshot {
  profile: ServerProfile;
  /** The environment variables that the sources read. */
  variables: EnvironmentVariable[];
  /** Keyed by generated tool name, in rank order. */
  tools: Record<string, ToolSnapshot>;
  /** Schema definitions without descriptions, keyed by source. */
  inputDefinitions: Record<string, Definitions>;
  outputDefinitions: Record<string, Definitions>;
  schemaTable: SchemaTable;
}

export interface ToolSnapshot {
  tool: Tool;
  /** The tool's entry in mcpgen.yaml. */
  config?: ToolConfig;
  compositionKind?: "group" | "workflow";
  isListed: boolean;
  /** The roles that each grant access to the tool. Omitted if the server defines no roles. */
  roles?: string[];
  /** The source's maximum access level, if that level is too low for the tool. */
  accessLimit?: Access;
  /** One phrase for each rule that scopes the tool to its caller. */
  callerRules?: string[];
  hosts: string[];
  credentials: string[];
  /** A hash of the operations' full URLs, so it is stable when a prefix moves between the paths and the base URL. */
  urlHash?: string;
  endpoints: Endpoint[];
  deprecatedOperations?: string[];
  arguments: Record<string, ArgumentSnapshot>;
  /** The arguments that have no description in the source. */
  undocumentedArguments?: string[];
  flattenedUnions?: FlattenedUnion[];
  /** The response schema of each operation that contributes to the result. */
  results: Record<string, Schema>;
  hiddenFields?: string[];
  /** The part of the tool that an approval covers, as text. `fingerprint` is its hash. */
  entries: Entries;
  fingerprint: string;
}

export interface Endpoint extends Pick<Operation, "id" | "label" | "summary" | "description" | "form" | "target"> {
  role: string;
  isMain: boolean;
}

export interface ArgumentSnapshot {
  /** `sometimes`: required by only some of the tool's operations, or only together with other fields. */
  required?: "always" | "sometimes";
  schema: Schema;
  /** The request locations of the value, such as `query` and `body`. */
  locations?: string[];
  /** A hash of the source's description of the argument, excluding hints derived from its schema. */
  descriptionHash?: string;
}

/** A union in an operation's input whose variant fields are flattened into tool arguments. */
export interface FlattenedUnion {
  operation: string;
  /** The path of the union in the input. */
  path: string[];
  schema: Schema;
  /** Keyed by field name. */
  argumentNames: Record<string, string>;
}

/** A text and, for a schema with members, the hash of their entries. */
export type Entry = string | [text: string, membersHash: string];

/** Labelled texts that can be hashed, stored and shown as a readable diff. */
export type Entries = Record<string, Entry>;

/** The entries of schema members by hash, so a schema shared by many tools is stored once. */
export type SchemaTable = Record<string, Entries>;

/** The approvals stored in mcpgen.lock. */
export interface Approvals {
  /** Keyed by generated tool name. */
  approvals: Record<string, Pick<ToolSnapshot, "fingerprint" | "entries">>;
  approvedSchemas: SchemaTable;
}
