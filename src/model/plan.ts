import type { Access, Effect } from "./access.js";
import type { Envelope } from "./http.js";
import type { InjectedInputs } from "./identity.js";
import type { Definitions, ObjectSchema, Schema } from "./schema.js";
import type { Connection, OperationBinding } from "./source.js";
import type { TeamConfig } from "./team-config.js";
import type { Tool } from "./tool.js";

/** The tools that a model sees, and the operations that each call runs. */
export interface Plan extends ServerProfile {
  sources: PlannedSource[];
  tools: Tool[];
  skipped: { operation: string; reason: string }[];
}

export interface ServerProfile {
  name: string;
  title: string;
  version: string;
  /** The first paragraph of the server instructions: a single text, or one text per source name. */
  description: string | Record<string, string>;
  /** The default access level. `MCP_ACCESS` overrides it. */
  access: Access;
  /** The maximum access level per source, regardless of `access`. */
  sourceAccess?: Record<string, Access>;
  /** The maximum tool count and token count of tools/list. */
  budget: { tools: number; tokens: number };
  toolsets: Record<string, Toolset>;
  /** Maps domain-specific terms to their definitions. */
  glossary?: Record<string, string>;
  resources?: ResourceTemplate[];
  /** A directory of Markdown files to publish as resources, relative to the project. */
  documents?: string;
  prompts?: Prompt[];
  team?: TeamConfig;
}

export interface Toolset {
  /** A short list of the toolset's resources. */
  description: string;
  /** Included if the server is restricted to this toolset. */
  instructions?: string;
}

/** Reading the resource calls `tool` with the URI variables as arguments. */
export interface ResourceTemplate {
  name: string;
  uriTemplate: string;
  description: string;
  tool: string;
}

export interface Prompt {
  name: string;
  description: string;
  arguments: { name: string; description?: string; required?: boolean }[];
  /** `{name}` is a placeholder for an argument. */
  text: string;
  /** The prompt is available only to callers who may use this tool. */
  tool?: string;
}

export interface PlannedSource<SourceConnection = Connection, Binding = OperationBinding>
  extends SourceContents<Binding> {
  name: string;
  connection: SourceConnection;
  operations: Record<string, PlannedOperation<Binding> & { summary: string; output?: Schema }>;
  /** The definitions that outputs reference. A server does not load them, because they only type custom code. */
  outputDefinitions: Definitions;
}

/** The source data that a server loads on the first tool call. */
export interface SourceContents<Binding = OperationBinding> {
  operations: Record<string, PlannedOperation<Binding>>;
  definitions: Definitions;
  /** See `Catalog`. */
  metadata?: unknown;
  /** Configured overrides for the redaction of secret-like result fields. */
  visibility?: Visibility;
}

/** Each entry is a field name or a dot-separated path suffix. */
export interface Visibility {
  hide?: string[];
  show?: string[];
}

export interface PlannedOperation<Binding = OperationBinding> {
  effect: Effect;
  /** The exact input schema. Arguments are validated against it, not against the portable schema. */
  input: ObjectSchema;
  /** The inputs whose schemas are not enforced, under `validation: lenient`. */
  lenientInputs?: string[];
  binding: Binding;
  injectedInputs?: InjectedInputs;
  envelope?: Envelope;
  /** A body such as `{"ok": false}` is data, not an error response. */
  isBodyData?: boolean;
  /** The operation is paged, but its tool returns no cursor because repeating the call may have side effects. */
  isPaged?: boolean;
  list?: ListShape;
  visibility?: Visibility;
}

export interface ListShape {
  /** The path of the items array in the payload. Empty if the payload is the array. */
  items: string[];
  /** The default fields of each item, or `*` for all. If omitted, they are selected from the response data. */
  fields?: string[];
  paging?: Paging;
}

/** Inputs are identified by path, because some APIs have paging fields in the request body. */
export interface Paging {
  /** `after` continues from a field of the last item. */
  style: "page" | "offset" | "token" | "after";
  /** Omitted if the operation accepts only a size. */
  position?: string[];
  /** The number of the first page or item, if the source declares it. */
  first?: number;
  size?: string[];
  defaultSize?: number;
  maxSize?: number;
  /** The path of the next token in the response or, for the `after` style, in the last item. */
  next?: string[];
  /** The spec declares a field or header for the next token, so a response without one is the last page. */
  declaresNext?: boolean;
  /** The position input is a string, so a response can supply an opaque token for it. */
  takesText?: boolean;
  /** `size` limits the total result, like OData's `$top`, so a response that reaches it has no next link. */
  isSizeTotal?: boolean;
  /** For the `after` style: the query parameter that continues a list with descending ids. */
  descendingPosition?: string;
  /** A second paging style of the operation, used if the caller sets one of its inputs. */
  alternative?: Paging;
  /** The inputs that are required even for the first page. */
  required?: ("position" | "size")[];
}
