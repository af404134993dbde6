import { isAbsoluteUrl } from "../../http/urls.js";
import type { SpecNode } from "./node.js";

/** Returns the API's base URL: absolute if the host is known, and otherwise only a path. */
export function readBaseUrl(root: SpecNode, specUrl: URL): string {
  if (root.get("openapi").exists) return readServerUrl(root, specUrl) ?? resolveServerUrl("/", specUrl);
  const basePath = (root.getString("basePath") ?? "").replace(/^\/?/, "/");
  const host = root.getString("host")?.replace(/\/$/, "");
  if (!host) return resolveServerUrl(basePath, specUrl);
  const schemes = root.getStrings("schemes");
  const specProtocol = specUrl.host === host || schemes.length === 0 ? specUrl.protocol : undefined;
  const isPlainHttp = specProtocol === "http:" || (schemes.includes("http") && !schemes.includes("https"));
  const origin = isAbsoluteUrl(host) ? host : `${isPlainHttp ? "http" : "https"}://${host}`;
  return resolveServerUrl(origin + basePath, specUrl);
}

/** Returns the path of `baseUrl` if the spec declares no host, even if the spec's URL supplied a host. */
export function readBasePath(root: SpecNode, baseUrl: string): string | undefined {
  if (isAbsoluteUrl(readBaseUrl(root, new URL("file:///")))) return undefined;
  return baseUrl.replace(/^https?:\/\/[^/]*/, "") || undefined;
}

/** Returns the first URL in the `servers` of `node`, with default values substituted for its variables. */
export function readServerUrl(node: SpecNode, specUrl: URL): string | undefined {
  const serverUrls = node.get("servers").getItems().flatMap(expandServerUrl);
  const [firstUrl] = serverUrls;
  if (firstUrl === undefined) return undefined;
  // Prefer the HTTPS variant of the same server, so that credentials are not sent in plaintext.
  const httpsUrl = firstUrl.replace(/^http:/, "https:");
  return resolveServerUrl(serverUrls.includes(httpsUrl) ? httpsUrl : firstUrl, specUrl);
}

function expandServerUrl(server: SpecNode): string | [] {
  const expandVariable = (placeholder: string, name: string): string => {
    const variable = server.get("variables").get(name);
    if (variable.get("default").value === "") return "";
    return variable.getString("default") ?? variable.getStrings("enum")[0] ?? placeholder;
  };
  return server.getString("url")?.replace(/\{([^}]+)\}/g, expandVariable) ?? [];
}

function resolveServerUrl(serverUrl: string, specUrl: URL): string {
  const hasBareHost = /^([\w-]+(\.[\w-]+)*\.[a-z]{2,}|localhost)(:\d+)?(\/|$)/i.test(serverUrl);
  const url = hasBareHost ? `https://${serverUrl}` : serverUrl;
  const isRemoteSpec = isAbsoluteUrl(specUrl.href);
  const baseUrl = isRemoteSpec ? specUrl.href : "https://unknown.invalid/";
  // A host with an unresolved variable is unusable, but the path is still valid.
  if (/[{}<>]/.test(url) || !URL.canParse(url, baseUrl)) {
    return url.replace(/^(\w+:)?\/\/[^/]*|^[^/]*/, "").replace(/\/+$|.*[{}].*/, "");
  }
  const { origin, pathname, hostname, protocol } = new URL(url, baseUrl);
  const hasHost = hostname !== "unknown.invalid" && protocol.startsWith("http");
  return ((hasHost ? origin : "") + pathname).replace(/\/+$/, "");
}
