import { getVariablePrefix } from "../../../http/credentials.js";
import type { ConfigChange, HealthCheckResult, HealthIssue } from "../../../model/health.js";
import type { HttpConnection } from "../../../model/http.js";
import { createInvalidVariablesIssue } from "../../health-issues.js";
import { getTrimmedPath, listBaseUrlCandidates } from "./base-url-candidates.js";
import { formatProbeResult, isAccessDenied, type ProbeResult, type ProbeRun, type Prober } from "./prober.js";
import type { Probe } from "./probes.js";
import { detectEnvelope, matchesSpec } from "./responses.js";

const UNTRUSTED_CERTIFICATE_PATTERN = /SELF_SIGNED|UNABLE_TO_(GET|VERIFY)/;

/**
 * Sends `probes` and reports a wrong base URL. Returns the results from the working URL, or undefined if there is none
 * on the configured origin.
 */
export async function checkBaseUrl(
  prober: Prober,
  probes: Probe[],
  report: HealthCheckResult,
): Promise<ProbeRun | undefined> {
  const probeRun = await prober.sendProbes(probes);
  const { results } = probeRun;
  const { settings, catalog } = prober.target;
  const baseUrl = new URL(prober.baseUrl);
  const unsentResult = results.find(({ outcome }) => outcome === "notSent");
  if (unsentResult) return void report.issues.push(createInvalidVariablesIssue(unsentResult.error, settings));
  if (results.every(({ outcome }) => outcome === "unavailable")) {
    const message = `The API at ${formatPublicUrl(baseUrl)} is unavailable or rate-limited. Retry later.`;
    return void report.issues.push({ kind: "response", message, details: results.map(formatProbeResult), changes: [] });
  }
  const matchingResults = results.filter((result) => matchesSpec(result, catalog.definitions));
  const unexpectedResults = results.filter((result) => !matchingResults.includes(result) && !isAccessDenied(result));
  // A different API version may share a few operations, so a majority of unexpected results triggers discovery.
  const discoveredUrl =
    unexpectedResults.length * 2 > results.length
      ? await discoverBaseUrl(prober.cloneWithAccessToken(), baseUrl, unexpectedResults)
      : undefined;
  const hasResponse = results.some((result) => result.outcome === "success" || isAccessDenied(result));
  const isInconclusive = results.every(({ outcome }) => outcome === "inconclusive");
  if (!discoveredUrl && (hasResponse || isInconclusive)) {
    if (matchingResults.length > 0 && report.issues.length === 0)
      report.passed.push(`The API responds at ${formatPublicUrl(baseUrl)}.`);
    if (isInconclusive)
      report.notes.push(
        `Base URL ${formatPublicUrl(baseUrl)} is unverified: every read operation requires a resource ID.`,
      );
    return probeRun;
  }
  report.issues.push(createBaseUrlIssue(prober, baseUrl, unexpectedResults, discoveredUrl));
  return discoveredUrl?.origin === baseUrl.origin
    ? prober.cloneWithBaseUrl(formatBaseUrlSetting(discoveredUrl, prober.connection)).sendProbes(probes)
    : undefined;
}

/** Probes candidate URLs. Requests to an origin other than that of `baseUrl` carry no credentials. */
async function discoverBaseUrl(prober: Prober, baseUrl: URL, results: ProbeResult[]): Promise<URL | undefined> {
  const { definitions } = prober.target.catalog;
  const candidates = listBaseUrlCandidates(prober.target, baseUrl, results);
  const unreachableOrigins = new Set<string>();
  let probableUrl: URL | undefined;
  for (const { probe, outcome } of results.slice(0, 2)) {
    for (const url of candidates) {
      if (unreachableOrigins.has(url.origin)) continue;
      const candidateProber = url.origin === baseUrl.origin ? prober : prober.cloneWithoutCredentials();
      const result = await candidateProber
        .cloneWithBaseUrl(formatBaseUrlSetting(url, prober.connection))
        .sendProbe(probe);
      if (matchesSpec(result, definitions)) return url;
      if (result.outcome === "unreachable") unreachableOrigins.add(url.origin);
      // If `baseUrl` returned a successful response, only a response that matches the spec is better evidence.
      if (outcome !== "success" && (isAccessDenied(result) || detectEnvelope(result, definitions))) probableUrl ??= url;
      // Stop early so that rejected credentials are not sent to every remaining path.
      if (probableUrl && result.outcome === "unauthorized") return probableUrl;
    }
    if (probableUrl) return probableUrl;
  }
  return undefined;
}

/** Omits the user info and query string, which may contain secrets. */
function formatPublicUrl(url: URL): string {
  return url.origin + getTrimmedPath(url);
}

/** The root path is written as `/.`, because the runtime appends `basePath` to a base URL without a path. */
function formatBaseUrlSetting(url: URL, { basePath }: HttpConnection, shouldRedact = false): string {
  const userInfo = url.username && `${shouldRedact ? "<user:password>" : `${url.username}:${url.password}`}@`;
  const query = url.search && (shouldRedact ? "?<query>" : url.search);
  return `${url.protocol}//${userInfo}${url.host}${getTrimmedPath(url) || (basePath ? "/." : "")}${query}`;
}

function createBaseUrlIssue(prober: Prober, baseUrl: URL, results: ProbeResult[], discoveredUrl?: URL): HealthIssue {
  const { connection, target } = prober;
  const details = results.slice(0, 2).map(formatProbeResult);
  const createConfigChange = (value: string): ConfigChange =>
    target.config.baseUrl && !target.settings.getVariable(connection.baseUrlVariable)
      ? { setting: ["sources", target.name, "baseUrl"], value }
      : { variable: connection.baseUrlVariable, value };
  if (discoveredUrl) {
    const hostWarning =
      discoveredUrl.host === baseUrl.host ? "" : " This is a different host: verify it before sending credentials.";
    return {
      kind: "address",
      message: `API not found at ${formatPublicUrl(baseUrl)}. It responds at ${formatPublicUrl(discoveredUrl)}.${hostWarning}`,
      details,
      changes: [createConfigChange(formatBaseUrlSetting(discoveredUrl, connection, true))],
    };
  }
  if (results.some(({ errorCode = "" }) => UNTRUSTED_CERTIFICATE_PATTERN.test(errorCode))) {
    return {
      kind: "address",
      message: `The TLS certificate of ${baseUrl.origin} is not signed by a trusted certificate authority.`,
      details,
      changes: [{ variable: `${getVariablePrefix(connection)}_CA_FILE`, value: "<file>" }],
    };
  }
  return results.every(({ outcome }) => outcome === "unreachable")
    ? {
        kind: "address",
        message: `${baseUrl.origin} is unreachable. Start the API or set its base URL.`,
        details,
        changes: [createConfigChange(`<origin>${getTrimmedPath(baseUrl)}`)],
      }
    : {
        kind: "address",
        message: `API not found at ${formatPublicUrl(baseUrl)} or at any common base path of that host.`,
        details,
        changes: [createConfigChange("<url>")],
      };
}
