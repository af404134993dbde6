import { getOAuthVariables, getTokenExchangeVariables, getVariablePrefix } from "../../http/credentials.js";
import { isAbsoluteUrl } from "../../http/urls.js";
import type { EnvironmentVariable } from "../../model/environment-variables.js";
import type { Credential, HttpConnection } from "../../model/http.js";
import { listReferencedVariables } from "../../text/variables.js";
import type { ApiSource } from "./plan.js";

export function listEnvironmentVariables({ connection, operations }: ApiSource): EnvironmentVariable[] {
  const defaultCredentials = findDefaultCredentials(
    Object.values(operations).map(({ binding }) => binding.security ?? connection.security),
  );
  const headerVariables = Object.entries(connection.headers ?? {}).flatMap(([header, value]) =>
    listReferencedVariables(value).map((name) => ({
      name,
      description: `Sent in the header ${header}.`,
      isRequired: true,
    })),
  );
  const tokenExchangeVariables = Object.values(
    connection.caller?.exchange ? getTokenExchangeVariables(getVariablePrefix(connection)) : {},
  ).map((name) => ({ name, description: "For the OAuth2 client that exchanges callers' tokens.", isRequired: true }));
  return [
    describeBaseUrlVariable(connection),
    ...Object.entries(connection.credentials).flatMap(([name, credential]) =>
      listCredentialVariables(credential, defaultCredentials.includes(name)),
    ),
    ...headerVariables,
    ...tokenExchangeVariables,
  ];
}

/** Returns the credential names that are the first security alternative of most operations. */
function findDefaultCredentials(requirements: string[][][]): string[] {
  const preferredCredentials = requirements.flatMap((alternatives) =>
    alternatives.filter((names) => names.length > 0).slice(0, 1),
  );
  const [largestGroup] = [...Map.groupBy(preferredCredentials, String).values()].sort((a, b) => b.length - a.length);
  return largestGroup?.[0] ?? [];
}

function describeBaseUrlVariable({
  baseUrl,
  basePath = "",
  baseUrlVariable: name,
}: HttpConnection): EnvironmentVariable {
  return isAbsoluteUrl(baseUrl)
    ? { name, description: `The API base URL. Default: ${baseUrl}`, isRequired: false }
    : { name, description: `The API base URL, such as https://host${basePath}`, isRequired: true };
}

function listCredentialVariables(credential: Credential, isRequired: boolean): EnvironmentVariable[] {
  if (credential.kind === "basic") {
    return [
      {
        name: credential.usernameVariable,
        description: "The user name for HTTP Basic authentication.",
        isRequired,
      },
      { name: credential.passwordVariable, description: "The password for HTTP Basic authentication.", isRequired },
    ];
  }
  if (credential.kind === "key") {
    const location = credential.in === "query" ? "query parameter" : credential.in;
    const description = `A credential, sent in the ${location} ${credential.name}${credential.isAssumed ? ", if the API requires one" : ""}.`;
    return [{ name: credential.variable, description, isRequired: isRequired && !credential.isAssumed }];
  }
  const { clientId, clientSecret, refreshToken, tokenUrl, scopes } = getOAuthVariables(credential);
  const optionalVariables = {
    [clientId]: "The OAuth2 client ID that the server uses to request tokens.",
    [clientSecret]: "The OAuth2 client secret.",
    [refreshToken]: "A refresh token, to use instead of the client credentials grant.",
    [tokenUrl]: `The OAuth2 token endpoint URL.${credential.tokenUrl ? ` Default: ${credential.tokenUrl}` : ""}`,
    [scopes]: "The OAuth2 scopes to request.",
  };
  return [
    { name: credential.variable, description: "A pre-issued OAuth2 access token.", isRequired },
    ...Object.entries(optionalVariables).map(([name, description]) => ({ name, description, isRequired: false })),
  ];
}
