import { createRemoteJWKSet, customFetch, errors, type JWTVerifyGetKey } from "jose";
import type { Network } from "../backends/http/network.js";
import { sendHttpRequest } from "../backends/http/transport.js";
import { getErrorMessage, SettingError } from "../errors.js";
import { isSecureUrl } from "../loopback.js";

const TIMEOUT_MS = 5000;

/** The issuer's signing keys could not be fetched. The token itself may be valid. */
export class KeysUnavailableError extends Error {}

interface IssuerOptions {
  issuer: string;
  jwksUrl?: string;
  /** The key path of this issuer in mcpgen.yaml. */
  configPath: string;
}

/** Fetches the signing keys lazily, so that the server can start while the issuer is unavailable. */
export function createKeyResolver({ issuer, jwksUrl, configPath }: IssuerOptions, network: Network): JWTVerifyGetKey {
  const configuredUrl = parseSecureUrl(jwksUrl ?? issuer, `${configPath}.${jwksUrl ? "jwksUrl" : "issuer"}`);

  async function fetchUrl(url: string | URL): Promise<Response> {
    const request = { method: "GET", url: new URL(url), headers: { accept: "application/json" } };
    const { status, bytes } = await sendHttpRequest(request, { timeoutMs: TIMEOUT_MS, network });
    return new Response(status === 200 ? bytes.toString() : null, { status });
  }

  async function discoverJwksUrl(): Promise<URL> {
    for (const url of listMetadataUrls(configuredUrl)) {
      const response = await fetchUrl(url);
      const metadata = (await response.json().catch(() => undefined)) as Record<string, unknown> | undefined;
      if (metadata?.issuer === issuer) return parseSecureUrl(String(metadata.jwks_uri), `The jwks_uri at ${url}`);
    }
    throw new Error(
      `${issuer} publishes no metadata whose issuer field matches exactly. Check ${configPath}.issuer, or set jwksUrl.`,
    );
  }

  async function createKeySet(): Promise<JWTVerifyGetKey> {
    return createRemoteJWKSet(jwksUrl ? configuredUrl : await discoverJwksUrl(), { [customFetch]: fetchUrl });
  }

  let keySetPromise: Promise<JWTVerifyGetKey> | undefined;
  return async (header, token) => {
    keySetPromise ??= createKeySet().catch((error) => {
      keySetPromise = undefined;
      throw error;
    });
    try {
      return await (await keySetPromise)(header, token);
    } catch (error) {
      const tokenErrorClasses = [errors.JWKSNoMatchingKey, errors.JWKSMultipleMatchingKeys, errors.JOSENotSupported];
      throw tokenErrorClasses.some((errorClass) => error instanceof errorClass)
        ? error
        : new KeysUnavailableError(getErrorMessage(error));
    }
  };
}

/** Lists the RFC 8414 and OpenID Connect discovery URLs, in the order that the MCP specification defines. */
function listMetadataUrls({ origin, pathname }: URL): Set<string> {
  const path = pathname.replace(/\/$/, "");
  return new Set([
    `${origin}/.well-known/oauth-authorization-server${path}`,
    `${origin}/.well-known/openid-configuration${path}`,
    `${origin}${path}/.well-known/openid-configuration`,
  ]);
}

/** Requires TLS, because an attacker who can replace the keys in transit can impersonate any caller. */
function parseSecureUrl(text: string, settingName: string): URL {
  if (isSecureUrl(text)) return new URL(text);
  throw new SettingError(`${settingName} must be an https URL, or an http URL on loopback.`);
}
