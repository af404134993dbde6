import { readFileSync } from "node:fs";
import http from "node:http";
import path from "node:path";
import { getProxyForUrl } from "proxy-from-env";
import { getErrorMessage, SetupError } from "../../errors.js";
import { isLoopback } from "../../loopback.js";
import type { SecretRegistry } from "../../secrets.js";
import type { ServerSettings } from "../../settings.js";
import { getUrlPassword } from "./urls.js";

// Close idle sockets before the common 5-second server timeout, so that a write is never sent on a closing socket.
const AGENT_OPTIONS = { keepAlive: true, timeout: 4000, maxSockets: 64 };
/** Bounds the route cache, because redirects can target any number of origins. */
const MAX_CACHED_ORIGINS = 100;

export interface Route {
  request: typeof http.request;
  options: http.RequestOptions;
}

interface NetworkContext {
  settings: ServerSettings;
  secrets: SecretRegistry;
  /** A PEM CA certificate that is trusted in addition to `<NAME>_CA_FILE`. */
  extraCa?: string;
}

/** Creates and caches an HTTP agent per origin, with its proxy, CA certificates and client certificate. */
export class Network {
  /** Also applies to the decompressed body. */
  readonly maxResponseBytes: number;
  private readonly routes = new Map<string, Promise<Route>>();

  /** `variablePrefix` is the `<NAME>` of the variables. With `isCrossOrigin`, no client certificate is sent. */
  constructor(
    private readonly variablePrefix: string | undefined,
    private readonly context: NetworkContext,
    private readonly isCrossOrigin = false,
  ) {
    this.maxResponseBytes = context.settings.maxResponseBytes;
  }

  getRoute(url: URL): Promise<Route> {
    let route = this.routes.get(url.origin);
    if (!route) {
      if (this.routes.size >= MAX_CACHED_ORIGINS) this.routes.clear();
      route = this.createRoute(url);
      this.routes.set(url.origin, route);
    }
    return route;
  }

  private async createRoute(url: URL): Promise<Route> {
    const proxy = this.getProxyUrl(url);
    const agentOptions = { ...AGENT_OPTIONS, proxyEnv: { HTTP_PROXY: proxy, HTTPS_PROXY: proxy } };
    if (url.protocol !== "https:") return { request: http.request, options: { agent: new http.Agent(agentOptions) } };
    const { Agent, request } = await import("node:https");
    // Without `timeout`, Node applies the agent's idle timeout to opening the proxy tunnel.
    const timeout = proxy === undefined ? undefined : this.context.settings.timeoutMs;
    return { request, options: { agent: new Agent(agentOptions), timeout, ...(await this.createTlsOptions()) } };
  }

  private getProxyUrl(url: URL): string | undefined {
    const name = this.getName("PROXY");
    // Bypass environment proxies for loopback hosts, which a proxy would resolve to itself.
    const proxy = this.getVariable(name) ?? (isLoopback(url.hostname) ? "" : getProxyForUrl(url.href));
    if (proxy === "") return undefined;
    const variables = [name, "HTTPS_PROXY", "HTTP_PROXY"];
    const names = `${name}, HTTPS_PROXY or HTTP_PROXY`;
    if (!/^https?:\/\//i.test(proxy) || !URL.canParse(proxy))
      throw createSettingError(variables, `${names} must be an http or https URL.`);
    const password = getUrlPassword(proxy);
    if (password === undefined)
      throw createSettingError(variables, `the credentials in ${names} contain an unescaped %. Encode it as %25.`);
    this.context.secrets.addSecret(password);
    // Normalize the URL, because Node silently ignores a proxy whose scheme is not lowercase.
    return new URL(proxy).href;
  }

  private async createTlsOptions(): Promise<object> {
    const caName = this.getName("CA_FILE");
    const [certName, keyName] = [this.getName("CLIENT_CERT_FILE"), this.getName("CLIENT_KEY_FILE")];
    const caFile = this.readPemFile(caName);
    // OpenSSL silently ignores text that is not a certificate.
    if (caFile !== undefined && !/-----BEGIN [A-Z\d ]*CERTIFICATE-----/.test(caFile))
      throw createSettingError([caName], `the file in ${caName} contains no PEM certificate.`);
    const caCertificates = [caFile ?? [], this.context.extraCa ?? []].flat();
    const [cert, key] = this.isCrossOrigin ? [] : [this.readPemFile(certName), this.readPemFile(keyName)];
    if (caCertificates.length === 0 && !cert && !key) return {};
    if (key && !cert) throw createSettingError([keyName], `${keyName} requires ${certName}.`);
    const { createSecureContext, getCACertificates } = await import("node:tls");
    const passphrase = this.getVariable(this.getName("CLIENT_KEY_PASSPHRASE"));
    try {
      // `ca` replaces the default list, which includes NODE_EXTRA_CA_CERTS and, with --use-system-ca, the system store.
      const ca = caCertificates.length > 0 ? [...getCACertificates("default"), ...caCertificates] : undefined;
      return { secureContext: createSecureContext({ ca, cert, key: key ?? cert, passphrase }) };
    } catch (error) {
      const cause = `the certificate and key in ${certName} and _KEY_FILE cannot be loaded`;
      throw createSettingError([certName], `${cause} (${getErrorMessage(error)}).`);
    }
  }

  private getName(suffix: string): string {
    return `${this.variablePrefix ?? "<NAME>"}_${suffix}`;
  }

  private getVariable(name: string): string | undefined {
    return this.variablePrefix === undefined ? undefined : this.context.settings.getVariable(name);
  }

  private readPemFile(name: string): string | undefined {
    const file = this.getVariable(name);
    try {
      return file && readFileSync(path.resolve(this.context.settings.projectDirectory ?? "", file), "utf8");
    } catch (error) {
      const { code } = error as NodeJS.ErrnoException;
      throw createSettingError([name], `the file in ${name} cannot be read (${code}).`);
    }
  }
}

function createSettingError(variables: string[], cause: string): SetupError {
  const message = `Request not sent. The server operator must fix a setting: ${cause}`;
  return new SetupError("invalid_setting", variables, message);
}
