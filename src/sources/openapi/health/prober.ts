import { getVariablePrefix } from "../../../http/credentials.js";
import { applyBasePath } from "../../../http/urls.js";
import type { Json } from "../../../json/values.js";
import { AUTH_ERROR_PATTERN } from "../../../language/auth-words.js";
import type { HttpConnection } from "../../../model/http.js";
import {
  createBackend,
  type HttpResponse,
  sendHttpRequest,
  TransportError,
} from "../../../runtime/backends/http/index.js";
import type { Backend, HttpRequest, OperationCall, OperationResponse } from "../../../runtime/index.js";
import { fetchPage, getErrorMessage, injectInputs, ToolError } from "../../../runtime/index.js";
import { overrideVariables } from "../../health-issues.js";
import type { ApiTarget, Probe } from "./probes.js";

const PAGE_SIZE = 3;
const MAX_FAILURES = 2;

export type ProbeOutcome =
  | "success"
  /** The credentials are missing or invalid. */
  | "unauthorized"
  | "forbidden"
  /** The operation does not exist at this URL. */
  | "notFound"
  /** The response redirects to another origin. */
  | "redirected"
  /** The request failed, possibly because of a guessed input value. */
  | "inconclusive"
  | "rejected"
  | "unavailable"
  | "unreachable"
  /** A missing or invalid setting prevented the request. */
  | "notSent";

export interface ProbeResult {
  probe: Probe;
  outcome: ProbeOutcome;
  /** A short status text. It never includes the response body, which may contain a credential. */
  summary: string;
  /** The error that prevented the request. */
  error?: unknown;
  /** The Node.js error code of a connection failure. */
  errorCode?: string;
  reply?: OperationResponse;
  requestHeaders?: HttpRequest["headers"];
  /** The `WWW-Authenticate` response header. */
  challenge?: string;
  errorBody?: string;
  redirectUrl?: URL;
}

/** The results of sending the probes with one prober. */
export interface ProbeRun {
  prober: Prober;
  results: ProbeResult[];
}

/** Aborts a call before the backend retries it or follows a cross-origin redirect. */
class ProbeAbortedError extends Error {
  constructor(readonly result: Omit<ProbeResult, "probe">) {
    super(result.summary);
  }
}

/** Sends probes sequentially through the runtime's request and credential code. */
export class Prober {
  readonly connection: HttpConnection;
  private backend?: Backend;
  private lastExchange?: { request: HttpRequest; response: HttpResponse };

  constructor(readonly target: ApiTarget) {
    this.connection = target.connection;
  }

  get baseUrl(): string {
    const { baseUrl, basePath, baseUrlVariable } = this.connection;
    const override = this.target.settings.getVariable(baseUrlVariable);
    return override ? applyBasePath(override, basePath) : baseUrl;
  }

  cloneWithBaseUrl(baseUrl: string): Prober {
    const settings = overrideVariables(this.target.settings, { [this.connection.baseUrlVariable]: baseUrl });
    return new Prober({ ...this.target, settings });
  }

  /** Reuses the last OAuth2 access token, so that probing further URLs requests no new token. */
  cloneWithAccessToken(): Prober {
    const token = /^Bearer (.+)/.exec(this.lastExchange?.request.headers.authorization ?? "")?.[1];
    const tokenEntries = Object.values(this.connection.credentials).flatMap((credential) =>
      credential.kind === "oauth2" && token ? [[credential.variable, token]] : [],
    );
    return new Prober({
      ...this.target,
      settings: overrideVariables(this.target.settings, Object.fromEntries(tokenEntries)),
    });
  }

  /** Also removes configured headers, hooks, client certificates, and the URL's user info and query string. */
  cloneWithoutCredentials(): Prober {
    const { baseUrl, basePath, baseUrlVariable } = this.connection;
    const prefix = getVariablePrefix(this.connection);
    const settings = overrideVariables(this.target.settings, {
      [baseUrlVariable]: this.baseUrl.replace(/(?<=\/\/)[^/]*@|\?.*/g, ""),
      [`${prefix}_CLIENT_CERT_FILE`]: undefined,
      [`${prefix}_CLIENT_KEY_FILE`]: undefined,
    });
    const connection = { kind: "openapi", baseUrl, basePath, baseUrlVariable, credentials: {}, security: [] };
    return new Prober({ ...this.target, connection, settings, hooks: undefined });
  }

  /** Adds `headers` as if they were configured in mcpgen.yaml. */
  cloneWithHeaders(headers: Record<string, string>, variables: Record<string, string>): Prober {
    const connection = { ...this.connection, headers: { ...this.connection.headers, ...headers } };
    return new Prober({ ...this.target, connection, settings: overrideVariables(this.target.settings, variables) });
  }

  /** Stops after `MAX_FAILURES`, because further requests would time out or risk an account lockout. */
  async sendProbes(probes: Probe[]): Promise<ProbeRun> {
    const results: ProbeResult[] = [];
    let failureCount = 0;
    for (const probe of probes) {
      const result = await this.sendProbe(probe);
      results.push(result);
      if (["unauthorized", "unreachable", "unavailable"].includes(result.outcome)) failureCount++;
      if (result.outcome === "notSent" || failureCount === MAX_FAILURES) break;
    }
    return { prober: this, results };
  }

  async sendProbe(probe: Probe): Promise<ProbeResult> {
    this.lastExchange = undefined;
    try {
      return { probe, ...this.classifyResponse(await this.callOperation(probe), probe) };
    } catch (error) {
      return { probe, ...(error instanceof ProbeAbortedError ? error.result : this.classifyError(error, probe)) };
    }
  }

  private async callOperation({ operation, inputs }: Probe): Promise<OperationResponse> {
    this.backend ??= createBackend(this.target, (request, limits) => this.sendRequest(request, limits));
    const { backend } = this;
    const caller = this.target.settings.localCaller;
    const { signal } = new AbortController();
    const call: OperationCall = { operation, inputs: injectInputs(inputs, operation, caller), signal, caller };
    if (!operation.list) return backend.executeCall(call);
    return (await fetchPage((page) => backend.executeCall(page), call, operation.list, { limit: PAGE_SIZE })).response;
  }

  private async sendRequest(
    request: HttpRequest,
    limits: Parameters<typeof sendHttpRequest>[1],
  ): Promise<HttpResponse> {
    if (this.lastExchange && this.lastExchange.request.url.origin !== request.url.origin)
      throw new ProbeAbortedError({
        outcome: "redirected",
        summary: `a redirect to ${request.url.origin}`,
        redirectUrl: request.url,
      });
    if (request.method !== "GET" && request.method !== "HEAD")
      throw new ProbeAbortedError({
        outcome: "rejected",
        summary: `not sent, because a hook changed the method to ${request.method}`,
      });
    const response = await sendHttpRequest(request, limits).catch((error) => {
      if (!(error instanceof TransportError)) throw error;
      if (error.kind === "oversized")
        throw new ProbeAbortedError({ outcome: "unavailable", summary: `response exceeds ${error.message}` });
      const summary = error.kind === "timeout" ? `timeout after ${error.message}` : error.message;
      throw new ProbeAbortedError({ outcome: "unreachable", summary, errorCode: error.code });
    });
    this.lastExchange = { request, response };
    const { status } = response;
    if (status === 429 || (status >= 500 && status !== 501))
      throw new ProbeAbortedError({ outcome: "unavailable", summary: `${status}` });
    return response;
  }

  private classifyResponse(reply: OperationResponse, { operation }: Probe): Omit<ProbeResult, "probe"> {
    const isHtml =
      /^text\/html/.test(this.lastExchange?.response.headers["content-type"] ?? "") && typeof reply.body === "string";
    return isHtml && !/html/.test(operation.binding.accept ?? "")
      ? { outcome: "notFound", summary: "unexpected HTML response" }
      : { outcome: "success", summary: `${reply.status}`, reply };
  }

  private classifyError(error: unknown, { hasGuessedInput }: Probe): Omit<ProbeResult, "probe"> {
    if (!this.lastExchange || !(error instanceof ToolError))
      return { outcome: "notSent", summary: getErrorMessage(error), error };
    const { request, response } = this.lastExchange;
    const { status, headers } = response;
    const errorBody = JSON.stringify((error.details.upstream as Json | undefined) ?? "").slice(0, 2000);
    const summary = status < 300 ? `${status} with an error in the body` : `${status}`;
    const denialDetails = {
      summary,
      requestHeaders: request.headers,
      challenge: headers["www-authenticate"],
      errorBody,
    };
    if (status === 401 || ((status < 300 || status === 400) && AUTH_ERROR_PATTERN.test(errorBody)))
      return { outcome: "unauthorized", ...denialDetails };
    if (status === 403)
      return { outcome: headers["x-ratelimit-remaining"] === "0" ? "unavailable" : "forbidden", ...denialDetails };
    if (hasGuessedInput && status >= 400) return { outcome: "inconclusive", summary };
    return { outcome: [404, 405, 410, 501].includes(status) ? "notFound" : "rejected", summary };
  }
}

export function isAccessDenied({ outcome }: ProbeResult): boolean {
  return outcome === "unauthorized" || outcome === "forbidden";
}

export function formatProbeResult({ probe, summary }: ProbeResult): string {
  return `${probe.catalogOperation.id}: ${summary}`;
}
