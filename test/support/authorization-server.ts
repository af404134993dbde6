import { once } from "node:events";
import { createServer } from "node:http";
import { exportJWK, generateKeyPair, SignJWT } from "jose";
import Provider from "oidc-provider";
import { registerCleanup } from "./cleanup.ts";

const CLIENT_SECRET = "client-secret";

/** Starts oidc-provider on loopback. Each client id is a token subject, with the extra claims in `claimsByClientId`. */
export async function startAuthorizationServer(claimsByClientId: Record<string, object>, scopes: string[] = []) {
  const server = createServer();
  await once(server.listen(0, "127.0.0.1"), "listening");
  const stopServer = () => server.close().closeAllConnections();
  registerCleanup(stopServer);
  const issuer = `http://127.0.0.1:${server.address().port}`;
  const { privateKey } = await generateKeyPair("RS256", { extractable: true });
  let currentTtlSeconds = 600;
  const provider = new Provider(issuer, {
    jwks: { keys: [{ ...(await exportJWK(privateKey)), kid: "one", alg: "RS256", use: "sig" }] },
    clients: Object.keys(claimsByClientId).map((id) => ({
      client_id: id,
      client_secret: CLIENT_SECRET,
      grant_types: ["client_credentials"],
      response_types: [],
      redirect_uris: [],
    })),
    ttl: { ClientCredentials: () => currentTtlSeconds },
    extraTokenClaims: (_, token) => claimsByClientId[token.clientId],
    features: {
      devInteractions: { enabled: false },
      clientCredentials: { enabled: true },
      resourceIndicators: {
        enabled: true,
        getResourceServerInfo: (_, audience) => ({ audience, scope: scopes.join(" "), accessTokenFormat: "jwt" }),
      },
    },
  });
  server.on("request", provider.callback());

  return {
    issuer,
    secret: CLIENT_SECRET,
    stop: stopServer,
    async requestToken(clientId: string, resource: string, scope = "", ttlSeconds = 600): Promise<string> {
      currentTtlSeconds = ttlSeconds;
      const response = await fetch(`${issuer}/token`, {
        method: "POST",
        headers: { authorization: `Basic ${btoa(`${clientId}:${CLIENT_SECRET}`)}` },
        body: new URLSearchParams({ grant_type: "client_credentials", resource, scope }),
      });
      const body = await response.json();
      if (!response.ok) throw new Error(`Token request failed with HTTP ${response.status}: ${JSON.stringify(body)}`);
      return body.access_token;
    },
    /** Signs `claims` with the issuer's key, to create tokens that the provider would not issue. */
    signToken: (claims: object) =>
      new SignJWT({ ...claims }).setProtectedHeader({ alg: "RS256", kid: "one" }).sign(privateKey),
  };
}
