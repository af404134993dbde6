import { deduplicate } from "../json/values.js";
import type { Credential, HttpConnection, OAuthCredential } from "../model/http.js";

export function getCredentialVariables(credential: Credential): string[] {
  return credential.kind === "basic"
    ? [credential.usernameVariable, credential.passwordVariable]
    : [credential.variable];
}

export function getOAuthVariables({ variablePrefix: prefix }: OAuthCredential) {
  return {
    clientId: `${prefix}_CLIENT_ID`,
    clientSecret: `${prefix}_CLIENT_SECRET`,
    refreshToken: `${prefix}_REFRESH_TOKEN`,
    tokenUrl: `${prefix}_TOKEN_URL`,
    scopes: `${prefix}_SCOPES`,
  };
}

/** Returns the prefix shared by the source's environment variables. */
export function getVariablePrefix({ baseUrlVariable }: HttpConnection): string {
  return baseUrlVariable.replace(/_BASE_URL$/, "");
}

/** Formats the environment variables that `credentialNames` require, for use in a message. */
export function describeCredentials(credentialNames: readonly string[], connection: HttpConnection): string {
  const requiredVariables = credentialNames.flatMap((name) => {
    const credential = connection.credentials[name];
    if (!credential) return [];
    if (credential.kind !== "oauth2" || !credential.tokenUrl) return getCredentialVariables(credential);
    const { clientId, clientSecret } = getOAuthVariables(credential);
    return [`${credential.variable} (or ${clientId} and ${clientSecret})`];
  });
  return deduplicate(requiredVariables).join(" and ");
}

export function getTokenExchangeVariables(prefix: string): { clientId: string; clientSecret: string } {
  return { clientId: `${prefix}_EXCHANGE_CLIENT_ID`, clientSecret: `${prefix}_EXCHANGE_CLIENT_SECRET` };
}
