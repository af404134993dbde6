import type { CallerRules } from "./identity.js";
import type { RequestFormat } from "./request-format.js";

/** How a backend reaches a source. Each kind adds members that only its plugin and its backend read. */
export interface Connection {
  /** The `kind` of the source's plugin. */
  kind: string;
  caller?: CallerRules;
}

/**
 * How a backend executes an operation. Each kind adds members that only its plugin and its backend read. A kind that
 * serializes inputs into a request also sets the members of `RequestFormat`.
 */
export interface OperationBinding extends Partial<RequestFormat> {
  kind: string;
  /** The lower-case names of the response headers to include in the result. */
  responseHeaders?: string[];
  /** The backend replaces redaction placeholders in the inputs with the stored values. */
  restoresRedactedValues?: boolean;
}

/** Generated code has object literals of any kind, which would fail the check for excess properties. */
export type GeneratedConnection = Connection & Record<string, unknown>;
export type GeneratedBinding = OperationBinding & Record<string, unknown>;
