import { isAbsoluteUrl } from "../../../http/urls.js";
import { deduplicate } from "../../../json/values.js";
import type { ProbeResult } from "./prober.js";
import type { ApiTarget } from "./probes.js";

const MAX_CANDIDATE_PATHS = 8;

/** Returns alternative base URLs, most likely first. Every host comes from the config or from an API redirect. */
export function listBaseUrlCandidates(target: ApiTarget, baseUrl: URL, results: ProbeResult[]): URL[] {
  const redirects = results.flatMap(({ redirectUrl, probe }) => {
    const path = probe.operation.binding.path.split("?")[0] ?? "";
    return redirectUrl?.pathname.endsWith(path) ? redirectUrl.origin + redirectUrl.pathname.slice(0, -path.length) : [];
  });
  const isReachable = results.some(({ outcome }) => outcome !== "unreachable" && outcome !== "redirected");
  const candidates = [
    ...redirects,
    ...(isReachable ? listPathCandidates(target, baseUrl) : []),
    ...listOriginCandidates(target, baseUrl, results),
  ];
  return deduplicate(candidates.map(String)).map((url) => new URL(url));
}

function listOriginCandidates({ config, catalog }: ApiTarget, baseUrl: URL, results: ProbeResult[]): URL[] {
  // Plain HTTP is tried only on an explicitly configured port, and never after a certificate error.
  const canUseHttp = baseUrl.port !== "" && results.every(({ errorCode = "" }) => !/CERT|SIGNATURE/.test(errorCode));
  const scheme = baseUrl.protocol === "http:" ? "https" : canUseHttp ? "http" : undefined;
  const specOrigin = isAbsoluteUrl(config.spec) && URL.canParse(config.spec) ? new URL(config.spec).origin : undefined;
  return [
    ...(scheme ? [`${scheme}://${baseUrl.host}${baseUrl.pathname}`] : []),
    ...(specOrigin ? [specOrigin + getSpecBasePath(catalog)] : []),
  ]
    .map((url) => new URL(url))
    .filter(({ origin }) => origin !== baseUrl.origin);
}

function listPathCandidates({ catalog }: ApiTarget, baseUrl: URL): URL[] {
  const [configuredPath, specPath] = [getTrimmedPath(baseUrl), getSpecBasePath(catalog)];
  const version = `/v${/^v?([1-9]\d?)\b/.exec(catalog.version ?? "")?.[1] ?? 1}`;
  const parentPaths = configuredPath
    .split("/")
    .map((_, index, segments) => segments.slice(0, segments.length - index - 1).join("/"));
  const paths = [
    specPath,
    ...(configuredPath.endsWith(specPath) ? [] : [configuredPath + specPath]),
    ...parentPaths.slice(0, 3),
    `/api${specPath}`,
    ...["/api", `/api${version}`, version, "/api/v2"].map(
      (commonPath) => (/\/(api|v\d+)$/.test(configuredPath) ? "" : configuredPath) + commonPath,
    ),
  ];
  return deduplicate(paths)
    .filter((path) => path !== configuredPath && !path.startsWith("/api/api"))
    .slice(0, MAX_CANDIDATE_PATHS)
    .map((pathname) => Object.assign(new URL(baseUrl), { pathname }));
}

function getSpecBasePath({ connection }: ApiTarget["catalog"]): string {
  return connection.baseUrl.replace(/^https?:\/\/[^/]*/i, "");
}

export function getTrimmedPath(url: URL): string {
  return url.pathname.replace(/\/+$/, "");
}
