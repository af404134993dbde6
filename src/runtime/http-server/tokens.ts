import { getOAuthProtectedResourceMetadataUrl } from "@modelcontextprotocol/server";
import { errors, type JWTPayload, jwtVerify } from "jose";
import QuickLRU from "quick-lru";
import { deduplicate, type Json, type JsonObject } from "../../json/values.js";
import type { TokenIssuer } from "../../model/team-config.js";
import { expandVariables } from "../../text/variables.js";
import { Network } from "../backends/http/network.js";
import { type Caller, getClaim } from "../caller.js";
import { getErrorMessage, SettingError } from "../errors.js";
import { createAuthChallenge } from "./challenge.js";
import type { ServerContext, TokenVerifier } from "./context.js";
import { HttpError } from "./http-messages.js";
import { createKeyResolver, KeysUnavailableError } from "./issuer-keys.js";
import { ENDPOINT_PATH, formatOrigin } from "./server-address.js";
import { findMissingScope } from "./step-up.js";

const CLOCK_TOLERANCE_SECONDS = 5;
/** Verified tokens are cached, because signature verification costs more than the rest of a call. */
const VERIFICATION_CACHE_TTL_MS = 60_000;

const CLAIM_ERROR_MESSAGES: Record<string, string> = {
  iss: "The token is from another issuer (iss claim).",
  aud: "The token audience (aud claim) does not match this server.",
  exp: "The token has no expiry (exp claim).",
  nbf: "The token is not valid yet (nbf claim).",
};

/** Verifies JWTs from an OAuth authorization server or from a gateway header. */
export function createVerifier({ service, address }: ServerContext): TokenVerifier {
  const { settings, definition } = service;
  const { oauth, gateway, roles = {} } = definition.team ?? {};
  const configPath = `team.${oauth ? "oauth" : "gateway"}`;
  const issuerConfig = (oauth ?? gateway) as TokenIssuer;
  const expandConfigValue = (text: string): string =>
    expandVariables(text, (variable) => settings.getVariable(variable) ?? throwMissingVariable(variable, configPath));
  if (oauth && !address.publicUrl && (address.remoteAccessReason || address.port === 0))
    throwMissingVariable("MCP_PUBLIC_URL", configPath);
  const resource = address.publicUrl ?? new URL(ENDPOINT_PATH, formatOrigin(address));
  const issuer = expandConfigValue(issuerConfig.issuer);
  const resolveKey = createKeyResolver(
    { issuer, jwksUrl: issuerConfig.jwksUrl && expandConfigValue(issuerConfig.jwksUrl), configPath },
    new Network("MCP_ISSUER", service),
  );
  const verifyOptions = {
    issuer,
    audience: expandConfigValue(issuerConfig.audience ?? resource.href),
    requiredClaims: ["exp"],
    clockTolerance: CLOCK_TOLERANCE_SECONDS,
  };
  const requiredScopes = oauth?.scopes ?? [];
  const scopes = deduplicate([...requiredScopes, ...Object.values(roles).flatMap(({ scope }) => scope ?? [])]);
  const callersByToken = new QuickLRU<string, Caller>({ maxSize: 2000 });

  function createCaller(payload: JWTPayload, token: string): Caller {
    if (typeof payload.sub !== "string" || payload.sub === "")
      throw new HttpError(401, "The token has no subject (sub claim).");
    // A `cnf` claim requires proof of possession, which this server does not verify.
    if (oauth && payload.cnf !== undefined)
      throw new HttpError(401, "The token is bound to a key (cnf claim); only bearer tokens are supported.");
    const claims = payload as JsonObject;
    const grantedScopes = getScopes(claims);
    if (!requiredScopes.every((scope) => grantedScopes.includes(scope)))
      throw new HttpError(403, "The token lacks a required scope.");
    const claimedRoles = [getClaim(claims, issuerConfig.rolesClaim ?? "roles")].flat();
    const assignedRoles = Object.entries(roles).filter(
      ([name, { scope }]) => claimedRoles.includes(name) || (scope && grantedScopes.includes(scope)),
    );
    return {
      id: `user:${payload.sub}`,
      claims,
      roles: assignedRoles.map(([name]) => name).sort(),
      token: { value: token, type: oauth ? "access_token" : "jwt" },
    };
  }

  async function verifyToken(token: string): Promise<Caller> {
    const cachedCaller = callersByToken.get(token);
    if (cachedCaller) return cachedCaller;
    const { payload } = await jwtVerify(token, resolveKey, verifyOptions).catch((error) => {
      if (!(error instanceof KeysUnavailableError)) throw new HttpError(401, describeTokenError(error));
      service.log("error", "keys_unavailable", { error: getErrorMessage(error) });
      throw new HttpError(503, "The issuer's signing keys are unavailable. Retry shortly.", {
        headers: { "retry-after": "5" },
      });
    });
    const caller = createCaller(payload, token);
    const ttlMs = Math.min(VERIFICATION_CACHE_TTL_MS, Number(payload.exp) * 1000 - Date.now());
    if (ttlMs > 0) callersByToken.set(token, caller, { maxAge: ttlMs });
    return caller;
  }

  const document = {
    resource: resource.href,
    resource_name: definition.title,
    authorization_servers: [issuer],
    scopes_supported: scopes.length > 0 ? scopes : undefined,
    bearer_methods_supported: ["header"],
  };
  if (!oauth) return { verifyToken, scopes };
  const metadataUrl = getOAuthProtectedResourceMetadataUrl(resource);

  async function checkScope(message: Json, caller: Caller): Promise<void> {
    const missingScope = caller.token && (await findMissingScope(message, caller, service));
    if (!missingScope) return;
    // Include granted scopes, because clients of the 2025 revisions request only the challenged scopes and would lose
    // the rest.
    const grantedScopes = getScopes(caller.claims);
    const challengeScopes = scopes.filter((scope) => scope === missingScope || grantedScopes.includes(scope));
    const description = "This tool requires an additional scope.";
    throw createAuthChallenge({ error: "insufficient_scope", description, scopes: challengeScopes, metadataUrl });
  }

  return { verifyToken, checkScope, scopes, metadata: { url: metadataUrl, document } };
}

/** RFC 9068 defines `scope` as a space-separated string, but some issuers use an array. */
function getScopes(claims: JsonObject): Json[] {
  const scopes = claims.scope ?? claims.scp;
  return typeof scopes === "string" ? scopes.split(" ") : Array.isArray(scopes) ? scopes : [];
}

/** Returns only fixed messages, because the result is sent in a header. */
function describeTokenError(error: unknown): string {
  if (error instanceof errors.JWTExpired) return "The token has expired.";
  const claimMessage = error instanceof errors.JWTClaimValidationFailed ? CLAIM_ERROR_MESSAGES[error.claim] : undefined;
  return claimMessage ?? "The token is malformed or has an invalid signature.";
}

function throwMissingVariable(variable: string, configPath: string): never {
  throw new SettingError(`${configPath} in mcpgen.yaml requires ${variable}, which is not set.`);
}
