import type { Json, JsonObject } from "../json/values.js";
import type { Effect } from "../model/access.js";
import type { PlannedOperation, PlannedSource, SourceContents } from "../model/plan.js";
import type { Step, Tool } from "../model/tool.js";
import type { Caller } from "./caller.js";
import type { Hooks } from "./definition.js";
import type { HmacSigner } from "./middleware/hmac-signer.js";
import type { SecretRegistry } from "./secrets.js";
import type { ServerSettings } from "./settings.js";

/** Validated operation inputs. Numbers that exceed double precision are `LosslessNumber` instances. */
export type OperationInputs = Record<string, unknown>;

export interface FileInput {
  text?: string;
  base64?: string;
  path?: string;
  filename?: string;
  media_type?: string;
}

/** A file argument. Its content is not read until the request is built. */
export class FileArgument {
  constructor(readonly input: FileInput) {}
}

export interface OperationCall {
  operation: PlannedOperation;
  inputs: OperationInputs;
  /** Paging parameters from the next-page link of the previous response. */
  continuation?: Record<string, string>;
  /** The ETag of the stored record that was merged into this write. */
  ifMatch?: string;
  /** Returns true if the step expects `response`, which is then not treated as an error or followed as a redirect. */
  isExpectedResponse?(response: ResponseSummary): boolean;
  signal: AbortSignal;
  caller?: Caller;
  /** Trace context headers to propagate upstream. */
  trace?: Record<string, string>;
}

/** Identifies an operation by source name and operation ID. */
export interface OperationRef {
  source: string;
  operation: string;
}

export function getOperationRef(tool: Tool, { source = tool.source, operation }: Step): OperationRef {
  return { source, operation };
}

/** Authorizes and sends the operations of one tool call. */
export interface OperationDispatcher {
  readonly caller?: Caller;
  /** Throws if the caller is not permitted to use the operation. */
  authorizeOperation(operationRef: OperationRef, effect: Effect): void;
  /** Returns the generated tool `name` if the caller is permitted to use it. */
  findPermittedTool(name: string): Tool | undefined;
  sendOperation(operationRef: OperationRef, call: OperationCall, backend: Backend): Promise<OperationResponse>;
  /** Defined if cursors are signed. */
  readonly signer?: HmacSigner;
}

export interface OperationResponse {
  status: number;
  /** Undefined if the response is empty or a file. */
  body?: Json;
  /** `body` without its envelope. */
  payload?: Json;
  /** `body` without `payload`. */
  envelope?: JsonObject;
  /** The JSON text from which `body` was parsed. */
  text?: string;
  /** True if the response is a stream that was only partially read. */
  isInterrupted?: boolean;
  /** Header names are lowercase. */
  headers?: Record<string, string | string[] | undefined>;
  file?: { mediaType: string; bytes: Buffer };
  /** Paging metadata from outside the body. A null `link` means that there is no next page. */
  paging: { link?: string | null; token?: string; tokenName?: string; total?: number; pageCount?: number };
  /** Values to include in the result that are not in the body, such as the location of a created resource. */
  metadata?: JsonObject;
  notes?: string[];
}

export type ResponseSummary = Pick<OperationResponse, "status" | "headers" | "body">;

/** Executes the operations of one source. Steps and results depend only on this interface. */
export interface Backend extends SourceContents {
  executeCall(call: OperationCall): Promise<OperationResponse>;
  /** Returns the request that `call` would send, with secrets redacted. */
  previewRequest(call: OperationCall): Promise<JsonObject>;
  /** Returns the reason why the source's guarded tools must be disabled, if any. */
  getDisabledReason?(signal: AbortSignal): Promise<string | undefined>;
}

export interface BackendOptions {
  connection: PlannedSource["connection"];
  contents: SourceContents;
  hooks?: Hooks;
  settings: ServerSettings;
  secrets: SecretRegistry;
}
