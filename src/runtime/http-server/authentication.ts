import { hash } from "node:crypto";
import type { IncomingMessage } from "node:http";
import { getOwnProperty } from "../../json/values.js";
import type { Caller } from "../caller.js";
import { SettingError } from "../errors.js";
import type { Service } from "../service.js";
import { createAuthChallenge } from "./challenge.js";
import type { ServerContext, TokenVerifier } from "./context.js";
import { HttpError } from "./http-messages.js";

const MIN_KEY_CHARS = 24;

export type Authenticate = (request: IncomingMessage) => Promise<Caller>;

/** Returns undefined if no authentication is configured, which is allowed only for a loopback-only server. */
export function createAuthenticator(
  { service, address }: ServerContext,
  tokenVerifier?: TokenVerifier,
): Authenticate | undefined {
  const { team } = service.definition;
  const callersByKeyHash = readApiKeys(service);
  if (callersByKeyHash.size === 0 && !tokenVerifier) {
    const hint = "Set MCP_API_KEYS, or team.oauth or team.gateway in mcpgen.yaml.";
    if (address.remoteAccessReason)
      throw new SettingError(`Without authentication, the server will not ${address.remoteAccessReason}. ${hint}`);
    if (team?.roles ?? team?.keys)
      throw new SettingError(
        `mcpgen.yaml defines team.roles or team.keys, but no authentication is configured. ${hint}`,
      );
    return undefined;
  }
  const gatewayHeader = team?.gateway?.header.toLowerCase();

  const metadataUrl = tokenVerifier?.metadata?.url;
  const createTokenError = (description: string): HttpError =>
    createAuthChallenge({ error: "invalid_token", description, metadataUrl });
  const createScopeError = (description: string): HttpError =>
    createAuthChallenge({ error: "insufficient_scope", description, scopes: tokenVerifier?.scopes, metadataUrl });

  async function identifyCaller({ headers }: IncomingMessage): Promise<Caller> {
    const bearerToken = /^Bearer +(\S+)$/i.exec(headers.authorization ?? "")?.[1];
    const apiKeyCaller =
      bearerToken !== undefined && callersByKeyHash.size > 0 && callersByKeyHash.get(hashApiKey(bearerToken));
    if (apiKeyCaller) return apiKeyCaller;
    const token = gatewayHeader ? headers[gatewayHeader]?.toString().replace(/^Bearer +/i, "") : bearerToken;
    if (!token && !bearerToken) throw createAuthChallenge({ description: "Authentication is required.", metadataUrl });
    if (!token || !tokenVerifier) throw createTokenError("Invalid API key.");
    return tokenVerifier.verifyToken(token).catch((error) => {
      if (!(error instanceof HttpError) || error.status >= 500) throw error;
      throw (error.status === 403 ? createScopeError : createTokenError)(error.message);
    });
  }

  return async (request) => {
    const caller = await identifyCaller(request);
    if (caller.roles?.length !== 0) return caller;
    service.log("warn", "no_role", { caller: caller.id });
    throw createScopeError("You have no role on this server.");
  };
}

/** The map is keyed by key hash, so that lookup timing reveals nothing about the keys. */
function readApiKeys({ settings, secrets, definition: { team } }: Service): Map<string, Caller> {
  const callersByKeyHash = new Map<string, Caller>();
  for (const [index, entry] of (settings.getList("MCP_API_KEYS") ?? []).entries()) {
    const [, name, key] = /^([\w.@-]+):(.+)$/.exec(entry) ?? [];
    const location = `MCP_API_KEYS: entry ${index + 1}`;
    if (!name || !key) throw new SettingError(`${location} must be NAME:KEY.`);
    if (key.length < MIN_KEY_CHARS)
      throw new SettingError(
        `${location} requires a key of at least ${MIN_KEY_CHARS} characters. Try: openssl rand -hex 24`,
      );
    if (callersByKeyHash.has(hashApiKey(key)))
      throw new SettingError(`${location} duplicates the key of an earlier entry.`);
    const { roles = [], claims } = getOwnProperty(team?.keys, name) ?? {};
    const caller = { id: `key:${name}`, claims: { sub: name, ...claims }, roles: team?.roles && roles.toSorted() };
    callersByKeyHash.set(hashApiKey(secrets.addSecret(key)), caller);
  }
  return callersByKeyHash;
}

function hashApiKey(key: string): string {
  return hash("sha256", key, "base64");
}
