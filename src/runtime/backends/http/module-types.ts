import type { HttpConnection, OAuthCredential } from "../../../model/http.js";
import type { TokenExchange } from "../../../model/identity.js";
import type { FieldEncoding } from "../../../model/request-format.js";
import type { BackendOptions } from "../../backend.js";
import type { Caller } from "../../caller.js";
import type { Network } from "./network.js";
import type { HttpResponse } from "./transport.js";

/** The exports of optional-modules.ts. */
export interface HttpModules {
  multipart?: {
    encodeMultipart(value: unknown, layout: FieldEncoding, uploadDirectory?: string): Promise<EncodedBody>;
  };
  oauth?: { OAuthClient: new (credential: OAuthCredential, context: AuthContext) => TokenProvider };
  tokenExchange?: { createTokenSender(exchange: TokenExchange, context: AuthContext): TokenSender };
}

export interface EncodedBody {
  content: string | Buffer;
  mediaType: string;
}

export interface AuthContext extends Pick<BackendOptions, "hooks" | "settings" | "secrets"> {
  connection: HttpConnection;
  network: Network;
  baseUrl: string;
  /** Resolves a URL from the spec against `baseUrl`. */
  resolveUrl(url: string): string;
}

export interface VariableStatus {
  configuredVariables: string[];
  missingVariables: string[];
}

export interface TokenProvider {
  readonly variableStatus: VariableStatus;
  /** Returns an access token that satisfies any of the alternatives in `scopeSets`. */
  getAccessToken(scopeSets?: string[][]): Promise<string>;
  /** Discards the token in a rejected `authorization` header. Returns false if no grant is configured to replace it. */
  discardToken(authorization?: string): boolean;
}

/** Calls `sendRequest` with the token exchanged for `caller`, and retries once with a new token after a 401. */
export type TokenSender = (
  caller: Caller | undefined,
  sendRequest: (token: string) => Promise<HttpResponse>,
) => Promise<HttpResponse>;
