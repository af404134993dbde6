import { getOAuthVariables } from "../../../http/credentials.js";
import { isAbsoluteUrl } from "../../../http/urls.js";
import { deduplicate } from "../../../json/values.js";
import type { HealthCheckResult, HealthIssue } from "../../../model/health.js";
import { listReferencedVariables } from "../../../text/variables.js";
import { createMissingVariablesIssue, overrideVariables } from "../../health-issues.js";
import { checkAuth, findMissingCredentials } from "./auth.js";
import { checkBaseUrl } from "./base-url.js";
import { Prober } from "./prober.js";
import type { ApiTarget } from "./probes.js";
import { type Probe, selectProbes } from "./probes.js";
import { checkResponses } from "./responses.js";

/**
 * Checks settings, base URL, authentication and responses in order. Each check assumes the earlier fixes are applied.
 */
export async function checkApi(target: ApiTarget): Promise<HealthCheckResult> {
  const probes = selectProbes(target);
  const prober = new Prober(removeRefreshTokens(target));
  const report: HealthCheckResult = { issues: validateSettings(prober), passed: [], notes: [] };
  const skipReason = getSkipReason(target, probes);
  if (skipReason) report.notes.push(`No requests were sent: ${skipReason}`);

  let probeRun = skipReason || report.issues.length > 0 ? undefined : await checkBaseUrl(prober, probes, report);
  if (!probeRun) return { ...report, issues: [...report.issues, ...findMissingCredentials(target)] };
  const authenticatedProber = await checkAuth(probeRun, report);
  // An authentication failure can mask a wrong base URL, so check it again with working credentials.
  if (authenticatedProber !== probeRun.prober)
    probeRun = authenticatedProber && (await checkBaseUrl(authenticatedProber, probes, report));
  if (probeRun) checkResponses(probeRun, report);
  return report;
}

function validateSettings({ connection, target: { settings }, baseUrl }: Prober): HealthIssue[] {
  const { baseUrlVariable: variable, basePath = "", headers = {} } = connection;
  const urlTemplate = `<origin>${basePath}`;
  const isValidUrl = isAbsoluteUrl(baseUrl) && URL.canParse(baseUrl);
  const missingNames = deduplicate(Object.values(headers).flatMap(listReferencedVariables)).filter(
    (name) => !settings.getVariable(name),
  );
  const baseUrlIssue: HealthIssue = settings.getVariable(variable)
    ? {
        kind: "variable",
        message: `Invalid ${variable}: expected a URL that begins with https:// or http://.`,
        changes: [{ variable, value: urlTemplate }],
      }
    : createMissingVariablesIssue([variable], "the spec declares no host", { [variable]: urlTemplate });
  return [
    ...(isValidUrl ? [] : [baseUrlIssue]),
    ...(missingNames.length > 0
      ? [createMissingVariablesIssue(missingNames, "a header in mcpgen.yaml requires a value")]
      : []),
  ];
}

function getSkipReason(target: ApiTarget, probes: Probe[]): string | undefined {
  const { connection, settings } = target;
  if (probes.length === 0) return "the server exposes no GET or HEAD operation that is safe to probe.";
  if (connection.caller?.exchange) return "caller.exchange requires a caller's access token.";
  if (connection.caller && !settings.localCaller)
    return "the source's caller rules require an identity. Set MCP_CLAIMS.";
  const refreshOnlyCredential = listOAuthVariables(target).find(
    ({ accessToken, refreshToken }) => settings.getVariable(refreshToken) && !settings.getVariable(accessToken),
  );
  return (
    refreshOnlyCredential &&
    `${refreshOnlyCredential.refreshToken} may be single-use, so it is reserved for the server. Set ${refreshOnlyCredential.accessToken} to run the checks.`
  );
}

function listOAuthVariables({ connection }: ApiTarget): { accessToken: string; refreshToken: string }[] {
  return Object.values(connection.credentials).flatMap((credential) =>
    credential.kind === "oauth2" ? { ...getOAuthVariables(credential), accessToken: credential.variable } : [],
  );
}

/** A refresh grant may rotate the refresh token, which would invalidate the server's copy. */
function removeRefreshTokens(target: ApiTarget): ApiTarget {
  const overrides = Object.fromEntries(listOAuthVariables(target).map(({ refreshToken }) => [refreshToken, undefined]));
  return { ...target, settings: overrideVariables(target.settings, overrides) };
}
