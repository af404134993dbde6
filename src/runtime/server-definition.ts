import type { Json } from "../json/values.js";
import type { ServerProfile, SourceContents } from "../model/plan.js";
import type { Connection, GeneratedConnection } from "../model/source.js";
import type { Tool } from "../model/tool.js";
import type { Backend, BackendOptions } from "./backend.js";

export interface ServerDefinition extends ServerProfile {
  sources: Record<string, SourceDefinition>;
  tools: Tool[];
  /** Defined only if a step has a JSONPath criterion, so other servers do not bundle the library. */
  loadJsonPath?(): Promise<{ matchesJsonPath(query: string, value: Json): boolean }>;
  /** The definition can be reloaded while the server is running. */
  isWatched?: boolean;
}

export interface SourceDefinition {
  connection: Connection | GeneratedConnection;
  /** Called on first use, so startup time does not depend on the size of the API. */
  loadContents(): Promise<SourceContents>;
  /** Imports the backend module. A server bundles only the backends of its own sources. */
  loadBackend(): Promise<{ createBackend(options: BackendOptions): Backend }>;
}
