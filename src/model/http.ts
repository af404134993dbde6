import type { Scalar } from "../json/values.js";
import type { RequestFormat } from "./request-format.js";
import type { Connection, OperationBinding } from "./source.js";

export interface HttpBinding extends RequestFormat, Pick<OperationBinding, "kind" | "responseHeaders"> {
  /** Overrides the source's base URL for this operation. */
  server?: string;
  accept?: string;
  /** Alternative sets of credentials, each sent together. Default: the connection's `security`. */
  security?: string[][];
  /** Maps each OAuth credential to alternative scope sets. Any one set authorizes the operation. */
  scopes?: Record<string, string[][]>;
}

/** An authentication scheme. Every `variable` is the name of an environment variable, never a secret. */
export type Credential =
  | {
      kind: "key";
      in: "header" | "query" | "cookie";
      name: string;
      variable: string;
      prefix?: string;
      /** The source declares no authentication, so this credential is an optional fallback. */
      isAssumed?: true;
    }
  | { kind: "basic"; usernameVariable: string; passwordVariable: string }
  | OAuthCredential;

export interface OAuthCredential {
  kind: "oauth2";
  /** The variable that holds a pre-issued access token. */
  variable: string;
  /** The prefix of the variables `_CLIENT_ID`, `_CLIENT_SECRET`, `_REFRESH_TOKEN`, `_TOKEN_URL` and `_SCOPES`. */
  variablePrefix: string;
  tokenUrl?: string;
  refreshUrl?: string;
  scopes?: string[];
}

export interface HttpConnection extends Connection {
  /** An absolute URL, or only a base path if the source declares no host. */
  baseUrl: string;
  /** Set if the source declares no host. It is appended to a configured base URL that has no path. */
  basePath?: string;
  baseUrlVariable: string;
  credentials: Record<string, Credential>;
  security: string[][];
  /** Credentials that do not authenticate alone, such as a one-time code. Each is sent whenever it is set. */
  supplements?: string[];
  /** Sent with every request. `${NAME}` in a value is read from the environment. */
  headers?: Record<string, string>;
}

/** An API convention in which the response body, not the HTTP status, reports success. */
export interface Envelope {
  /** The call succeeded if the field at `path` is absent or has one of `values`. */
  success: { path: string[]; values: Scalar[] };
  /** The spec does not declare `success.values`, so the message and the payload are also checked. */
  isAssumed?: boolean;
  message?: string[];
  /** The path of the payload. Default: the entire body. */
  data?: string[];
}

/** How a request uses a value. Determines the schema shown to a model and the constraints that are enforced. */
export interface InputUsage {
  /** The name of the body field. */
  name?: string;
  /** The value is in a JSON body, so its type is significant. Other values are sent as text. */
  isJson?: boolean;
  /** The value replaces a stored value, so null clears it. */
  isUpdate?: boolean;
  /** The value is in a partial update, so no object field is required. */
  isPartial?: boolean;
  /** The schema's constraints are not enforced. */
  isLenient?: boolean;
}
