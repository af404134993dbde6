import { getCredentialVariables, getOAuthVariables } from "../../../http/credentials.js";
import { deduplicate, getOwnProperty } from "../../../json/values.js";
import type { HealthCheckResult, HealthIssue } from "../../../model/health.js";
import type { Credential } from "../../../model/http.js";
import { listReferencedVariables } from "../../../text/variables.js";
import { createMissingVariablesIssue, createPlaceholder } from "../../health-issues.js";
import { formatProbeResult, isAccessDenied, type ProbeResult, type ProbeRun, type Prober } from "./prober.js";
import type { ApiTarget, Probe } from "./probes.js";
import { findAcceptedTokenFormat, parseAuthSchemes } from "./token-formats.js";

/** Reports authentication issues. Returns a prober that the API accepts, or undefined if none was found. */
export async function checkAuth({ prober, results }: ProbeRun, report: HealthCheckResult): Promise<Prober | undefined> {
  const { target } = prober;
  const definedNames = deduplicate(results.flatMap(({ probe }) => listDefinedVariables(target, probe)));
  const acceptedResults = results.filter(({ outcome }) => outcome === "success" || outcome === "inconclusive");
  // Many APIs treat invalid credentials as anonymous, so credentials are verified only if an anonymous request is
  // denied.
  for (const { probe } of definedNames.length > 0 || target.hooks ? acceptedResults.slice(0, 2) : []) {
    if (!isAccessDenied(await prober.cloneWithoutCredentials().sendProbe(probe))) continue;
    report.passed.push(`The API accepts ${listDefinedVariables(target, probe).join(" and ") || "the credentials"}.`);
    return prober;
  }
  const deniedResult =
    results.find(({ outcome }) => outcome === "unauthorized") ??
    results.find(({ outcome }, index) => outcome === "forbidden" && (acceptedResults.length === 0 || index === 0));
  if (deniedResult) {
    const credentials = Object.values(prober.connection.credentials);
    const tokenVariable = listDefinedVariables(target, deniedResult.probe).find((name) =>
      credentials.some((credential) => credential.kind !== "basic" && credential.variable === name),
    );
    const alternateFormat =
      tokenVariable === undefined ? undefined : await findAcceptedTokenFormat(prober, deniedResult, tokenVariable);
    report.issues.push(
      alternateFormat?.issue ?? {
        ...createAuthIssue(target, deniedResult),
        details: [formatProbeResult(deniedResult)],
      },
    );
    return alternateFormat?.authenticatedProber;
  }
  if (definedNames.length > 0)
    report.notes.push(`Could not verify ${definedNames.join(" and ")}: no probed operation requires authentication.`);
  else if (!acceptedResults.some(({ probe }) => probe.catalogOperation.requiresAuth))
    report.issues.push(...findMissingCredentials(target));
  return prober;
}

/** Reports credentials that the spec requires and that are not set. Sends no request. */
export function findMissingCredentials(target: ApiTarget): HealthIssue[] {
  const { catalog, connection, contents, hooks, settings } = target;
  const isAuthRequired = catalog.operations.some(
    ({ id, requiresAuth }) => requiresAuth && getOwnProperty(contents.operations, id),
  );
  const isProvided =
    hooks ||
    connection.headers ||
    connection.caller ||
    Object.values(connection.credentials).flatMap(listAllCredentialVariables).some(settings.getVariable);
  const requiredNames = listRequiredVariables(target);
  return isAuthRequired && !isProvided && requiredNames.length > 0
    ? [createMissingVariablesIssue(requiredNames, "the spec requires authentication")]
    : [];
}

function createAuthIssue(target: ApiTarget, { probe, outcome, challenge, requestHeaders }: ProbeResult): HealthIssue {
  const credentials = Object.values(target.connection.credentials);
  const authorizationCredential = credentials.find(
    (credential) => credential.kind === "key" && credential.name === "Authorization",
  );
  const requiresBasicAuth =
    /^basic$/i.test(parseAuthSchemes(challenge).join()) && !/^basic /i.test(requestHeaders?.authorization ?? "");
  if (
    requiresBasicAuth &&
    authorizationCredential?.kind === "key" &&
    credentials.every(({ kind }) => kind !== "basic")
  ) {
    return {
      kind: "credentials",
      message: "The API requires Basic authentication, which the spec does not declare.",
      changes: [{ variable: authorizationCredential.variable, value: "Basic <base64 of user:password>" }],
    };
  }
  const [definedNames, requiredNames] = [listDefinedVariables(target, probe), listRequiredVariables(target, probe)];
  if (definedNames.length === 0 && requiredNames.length > 0 && !target.hooks?.login)
    return createMissingVariablesIssue(requiredNames, "the API requires authentication");
  const credentialsLabel =
    definedNames.length > 0
      ? `the credentials in ${definedNames.join(" and ")}`
      : "the credentials from src/custom or mcpgen.yaml";
  return {
    kind: "credentials",
    message:
      outcome === "forbidden"
        ? `The API returned 403 for ${credentialsLabel}. They may be invalid or lack read permission.`
        : `The API rejected ${credentialsLabel}. They may be invalid, expired or issued for another host.`,
    changes: definedNames.map((variable) => ({ variable, value: createPlaceholder(variable) })),
  };
}

function listSecurityAlternatives(target: ApiTarget, probe?: Probe): Credential[][] {
  const { security, credentials } = target.connection;
  return (probe?.operation.binding.security ?? security)
    .map((names) => names.flatMap((name) => getOwnProperty(credentials, name) ?? []))
    .filter((alternative) => alternative.length > 0);
}

function listAllCredentialVariables(credential: Credential): string[] {
  if (credential.kind !== "oauth2") return getCredentialVariables(credential);
  const { clientId, clientSecret, refreshToken } = getOAuthVariables(credential);
  return [credential.variable, clientId, clientSecret, refreshToken];
}

/** Returns the variables of the first security alternative. */
function listRequiredVariables(target: ApiTarget, probe?: Probe): string[] {
  return deduplicate((listSecurityAlternatives(target, probe)[0] ?? []).flatMap(getCredentialVariables));
}

/** Returns the credential and configured header variables that are set. */
function listDefinedVariables(target: ApiTarget, probe: Probe): string[] {
  const { credentials, supplements = [], headers = {} } = target.connection;
  const isSet = (name: string): boolean => target.settings.getVariable(name) !== undefined;
  const credentialNames = listSecurityAlternatives(target, probe)
    .map((alternative) => alternative.flatMap(listAllCredentialVariables).filter(isSet))
    .find((names) => names.length > 0);
  const supplementalNames = [
    ...supplements.flatMap((name) => getOwnProperty(credentials, name) ?? []).flatMap(getCredentialVariables),
    ...Object.values(headers).flatMap(listReferencedVariables),
  ];
  return deduplicate([...(credentialNames ?? []), ...supplementalNames.filter(isSet)]);
}
