import { getValueAtPath, isJsonObject, type Json, type JsonObject, omitUndefined } from "../../../json/values.js";
import { SetupError, ToolError } from "../../errors.js";
import type { SecretRegistry } from "../../secrets.js";
import { encodeForm } from "./form.js";
import type { AuthContext } from "./module-types.js";
import { decodeBody } from "./response.js";
import { sendHttpRequest, TransportError } from "./transport.js";

/** A token is renewed this long before expiry, or at half its lifetime if that is later. */
const RENEWAL_MARGIN_MS = 30_000;
/** Error codes (RFC 6749, RFC 8693) that reject the grant regardless of the client authentication method. */
const GRANT_ERROR_CODES = ["invalid_grant", "invalid_scope", "invalid_target", "unsupported_grant_type"];

export interface TokenRequest {
  url: string;
  fields: { grant_type: string };
  client: { client_id?: string; client_secret?: string };
  /** Appended to the error message if no token is issued. */
  errorHint: string;
  /** The environment variables that `errorHint` names. */
  variables: string[];
}

export interface Token {
  value: string;
  renewAt: number;
  refreshToken?: string;
  /** Set if the token response includes `scope`. */
  scopes?: string[];
}

interface TokenResponse {
  status: number;
  body: JsonObject;
}

/** Requests a token from an RFC 6749 token endpoint. */
export async function requestToken(
  { url, fields, client, errorHint, variables }: TokenRequest,
  context: AuthContext,
): Promise<Token> {
  // RFC 6749 requires support for Basic authentication, but many servers accept client credentials only in the body.
  let response = client.client_secret
    ? await postTokenRequest(url, fields, context, createBasicAuthHeader(client, context.secrets))
    : undefined;
  if (!response || isClientAuthenticationError(response, fields.grant_type))
    response = await postTokenRequest(url, { ...fields, ...client }, context);

  const { status, body } = response;
  const { access_token: value, expires_in: lifetimeSeconds, scope, error, error_description } = body;
  if (typeof value !== "string") {
    const upstream = omitUndefined({ error, error_description }) as JsonObject;
    throw new SetupError("unauthorized", variables, `No access token was issued. ${errorHint}`, { status, upstream });
  }
  const lifetimeMs = /^\d/.test(String(lifetimeSeconds)) ? Number.parseFloat(String(lifetimeSeconds)) * 1000 : Infinity;
  const renewAt = Date.now() + Math.max(lifetimeMs / 2, lifetimeMs - RENEWAL_MARGIN_MS);
  const refreshToken = (typeof body.refresh_token === "string" && body.refresh_token) || undefined;
  return { value, renewAt, refreshToken, scopes: typeof scope === "string" ? scope.split(/[ ,]+/) : undefined };
}

/** Returns the issuer's `error` code from an error thrown by `requestToken`. */
export function getErrorCode(error: unknown): Json | undefined {
  return error instanceof ToolError ? getValueAtPath(error.details, ["upstream", "error"]) : undefined;
}

/** A grant that carries a token is retried only if the response clearly rejects the client, not the token. */
export function isClientAuthenticationError({ status, body }: TokenResponse, grantType: string): boolean {
  if ((status !== 400 && status !== 401) || GRANT_ERROR_CODES.includes(String(body.error))) return false;
  if (grantType === "client_credentials" || body.error === "invalid_client") return true;
  return (
    /client[ _-]?(id|secret|auth|credential)/i.test(JSON.stringify(body)) ||
    (status === 401 && body.error === undefined)
  );
}

function createBasicAuthHeader(client: TokenRequest["client"], secrets: SecretRegistry): Record<string, string> {
  const pair = [client.client_id, client.client_secret].map((value) => encodeURIComponent(value ?? "")).join(":");
  return { authorization: `Basic ${secrets.addSecret(Buffer.from(pair).toString("base64"))}` };
}

async function postTokenRequest(
  url: string,
  fields: object,
  { settings, network }: AuthContext,
  authHeaders = {},
): Promise<TokenResponse> {
  const headers = { accept: "application/json", "content-type": "application/x-www-form-urlencoded", ...authHeaders };
  try {
    const request = { method: "POST", url: new URL(url), headers, body: encodeForm(omitUndefined({ ...fields })) };
    const response = await sendHttpRequest(request, { timeoutMs: settings.timeoutMs, network });
    const { body } = decodeBody(response, true, settings.maxResponseBytes);
    return { status: response.status, body: isJsonObject(body) ? body : {} };
  } catch (error) {
    if (!(error instanceof TransportError)) throw error;
    throw new ToolError(`Request not sent: the token request to ${new URL(url).origin} failed (${error.message}).`);
  }
}
