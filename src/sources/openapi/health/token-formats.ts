import type { ConfigChange, HealthIssue } from "../../../model/health.js";
import { formatProbeResult, isAccessDenied, type ProbeResult, type Prober } from "./prober.js";

/** An API may lock an account after repeated authentication failures. */
const MAX_ATTEMPTS = 5;
const SCHEME_PREFIX_PATTERN = /^[A-Za-z][\w-]* +(?=\S)/;
const KEY_HEADER_PATTERN = /\b[A-Za-z]+(-[A-Za-z]+)*-(Key|Token)\b/gi;

interface TokenFormat {
  header: string;
  prefix: string;
}

/** Retries the rejected token in `variable` with other common header formats, at the same URL. */
export async function findAcceptedTokenFormat(
  prober: Prober,
  deniedResult: ProbeResult,
  variable: string,
): Promise<{ issue: HealthIssue; authenticatedProber: Prober } | undefined> {
  // If anonymous requests succeed, a header that the API ignores would also appear to be accepted.
  if (!isAccessDenied(await prober.cloneWithoutCredentials().sendProbe(deniedResult.probe))) return undefined;
  const { settings, secrets, name } = prober.target;
  const value = settings.getVariable(variable) ?? "";
  const rawToken = secrets.addSecret(value.replace(SCHEME_PREFIX_PATTERN, ""));
  const untriedFormats = listTokenFormats(deniedResult).filter(
    ({ header, prefix }) => deniedResult.requestHeaders?.[header.toLowerCase()] !== prefix + rawToken,
  );
  for (const { header, prefix } of untriedFormats.slice(0, MAX_ATTEMPTS)) {
    const configuredHeader = Object.keys(prober.connection.headers ?? {}).find(
      (headerName) => headerName.toLowerCase() === header.toLowerCase(),
    );
    const template = `${prefix}\${${variable}}`;
    const candidateProber = prober.cloneWithHeaders(
      { [configuredHeader ?? header]: template },
      { [variable]: rawToken },
    );
    const result = await candidateProber.sendProbe(deniedResult.probe);
    if (result.outcome === "unavailable" || result.outcome === "unreachable") break;
    if (!["success", "notFound", "inconclusive"].includes(result.outcome)) continue;
    const changes: ConfigChange[] = [
      { setting: ["sources", name, "headers", configuredHeader ?? header], value: template },
    ];
    if (rawToken !== value) changes.push({ variable, value: "<token without its prefix>" });
    const message = `The API accepts ${variable} only ${describeTokenFormat({ header, prefix })}, which the spec does not declare.`;
    return {
      issue: { kind: "credentials", message, details: [formatProbeResult(deniedResult)], changes },
      authenticatedProber: candidateProber,
    };
  }
  return undefined;
}

function describeTokenFormat({ header, prefix }: TokenFormat): string {
  if (prefix) return `with the prefix "${prefix}"`;
  return header === "Authorization" ? "with no prefix" : `in the header ${header}`;
}

/** Formats named in `challenge` or `errorBody` precede the common defaults. */
function listTokenFormats({ challenge, errorBody = "" }: ProbeResult): TokenFormat[] {
  const schemes = parseAuthSchemes(challenge).filter((scheme) => !/^(basic|digest|negotiate|ntlm)$/i.test(scheme));
  const createSchemeFormat = (scheme: string): TokenFormat => ({
    header: "Authorization",
    prefix: scheme && `${scheme} `,
  });
  const createHeaderFormat = (header: string): TokenFormat => ({ header, prefix: "" });
  const formats = [
    ...schemes.map(createSchemeFormat),
    ...(errorBody.match(KEY_HEADER_PATTERN) ?? []).slice(0, 1).map(createHeaderFormat),
    ...["token", "Bearer", ""].map(createSchemeFormat),
    createHeaderFormat("X-API-Key"),
  ];
  const keys = formats.map(({ header, prefix }) => `${header} ${prefix}`.toLowerCase());
  return formats.filter((_, index) => keys.indexOf(keys[index] as string) === index);
}

/** RFC 9110, section 11.6.1: an auth scheme is a token that is not followed by `=`. */
export function parseAuthSchemes(challenge = ""): string[] {
  const items = challenge.replace(/"[^"]*"/g, "").split(",");
  return items.flatMap((item) => /^\s*([A-Za-z][\w-]{0,19})(\s+[^\s=]|\s*$)/.exec(item)?.[1] ?? []);
}
