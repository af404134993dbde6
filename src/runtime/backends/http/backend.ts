import { getVariablePrefix } from "../../../http/credentials.js";
import { isJsonMediaType } from "../../../http/media-types.js";
import { applyBasePath, isAbsoluteUrl } from "../../../http/urls.js";
import { type Json, type JsonObject, omitUndefined } from "../../../json/values.js";
import type { HttpConnection } from "../../../model/http.js";
import type { Backend, BackendOptions, OperationCall, OperationResponse } from "../../backend.js";
import { requireClaim } from "../../caller.js";
import type { HttpRequest } from "../../definition.js";
import { CallRejectedError, SetupError } from "../../errors.js";
import { requireModule } from "../../require-module.js";
import { classifyBody } from "./body-outcome.js";
import { CredentialProvider } from "./credentials.js";
import { convertTransportError, createStatusError, createUnknownCodeError, type HttpErrorContext } from "./errors.js";
import { setHeader } from "./headers.js";
import type { HttpModules } from "./module-types.js";
import { Network } from "./network.js";
import * as optionalModules from "./optional-modules.js";
import { createRedirectRequest, sanitizeCrossOriginRequest } from "./redirects.js";
import { buildRequest, getHttpBinding } from "./request.js";
import { convertToBackendResponse, decodeBody } from "./response.js";
import { sendWithRetries } from "./retries.js";
import { type HttpResponse, sendHttpRequest as sendRequestOnce, TransportError } from "./transport.js";
import { getUrlPassword } from "./urls.js";

const FINAL_EVENT_COUNT = 3;
const NO_SECURITY: string[][] = [];

const modules: HttpModules = optionalModules;

export function createBackend(
  { contents, hooks, settings, secrets, ...options }: BackendOptions,
  sendRequest = sendRequestOnce,
): Backend {
  const connection = options.connection as HttpConnection;
  const { baseUrlVariable } = connection;
  const { timeoutMs, maxResponseBytes } = settings;
  const baseUrlOverride = settings.getVariable(baseUrlVariable);
  const baseUrl = baseUrlOverride ? applyBasePath(baseUrlOverride, connection.basePath) : connection.baseUrl;
  if (!isAbsoluteUrl(baseUrl) || !URL.canParse(baseUrl)) {
    const exampleUrl = `https://host${connection.basePath ?? ""}`;
    const hint = `The server operator must set ${baseUrlVariable}, for example ${exampleUrl}.`;
    throw new SetupError("missing_setting", [baseUrlVariable], `The API base URL is missing or invalid. ${hint}`);
  }
  const password = getUrlPassword(baseUrl);
  if (password === undefined)
    throw new SetupError(
      "invalid_setting",
      [baseUrlVariable],
      `The credentials in ${baseUrlVariable} contain an unescaped %. The server operator must encode it as %25.`,
    );
  secrets.addSecret(password);

  /** Resolves `url` against `baseUrl`. A URL on the spec's origin follows a base URL override. */
  function resolveUrl(url: string): string {
    const specOrigin = isAbsoluteUrl(connection.baseUrl) ? new URL(connection.baseUrl).origin : undefined;
    return new URL(specOrigin && url.startsWith(`${specOrigin}/`) ? url.slice(specOrigin.length) : url, `${baseUrl}/`)
      .href;
  }
  const variablePrefix = getVariablePrefix(connection);
  const network = new Network(variablePrefix, { settings, secrets });
  const crossOriginNetwork = new Network(variablePrefix, { settings, secrets }, true);
  const authContext = { connection, baseUrl, resolveUrl, hooks, settings, secrets, network };
  const credentials = new CredentialProvider(authContext);
  const { exchange, headers: identityHeaders = {} } = connection.caller ?? {};
  const sendWithToken = exchange && requireModule(modules, "tokenExchange").createTokenSender(exchange, authContext);
  // With token exchange, the caller's token replaces the server's credentials.
  const getSecurity = (call: OperationCall): string[][] =>
    exchange ? NO_SECURITY : (getHttpBinding(call.operation).security ?? connection.security);

  async function buildBaseRequest(call: OperationCall): Promise<HttpRequest> {
    const { server } = getHttpBinding(call.operation);
    // An override also replaces an absolute operation server, so that credentials go only to the configured host.
    const hasOperationServer = server !== undefined && !(baseUrlOverride && isAbsoluteUrl(server));
    const serverUrl = hasOperationServer ? resolveUrl(server || "/").replace(/\/$/, "") : baseUrl;
    const request = await buildRequest(call, serverUrl, settings.uploadDirectory);
    Object.assign(request.headers, call.trace);
    if (call.ifMatch !== undefined) request.headers["if-match"] ??= call.ifMatch;
    for (const [name, claim] of Object.entries(identityHeaders)) {
      const value = requireClaim(call.caller, claim);
      // HTTP trims header values, so "ann " would be received as the different user "ann".
      if (value !== value.trim())
        throw new CallRejectedError(
          "denied",
          `Your claim ${claim} has leading or trailing whitespace and cannot be sent as a header.`,
        );
      setHeader(request, name, value);
    }
    return request;
  }

  async function sendAuthenticatedRequest(request: HttpRequest, call: OperationCall): Promise<HttpResponse> {
    const transportOptions = { signal: call.signal, timeoutMs, network };
    const security = getSecurity(call);
    if (sendWithToken) {
      return sendWithToken(call.caller, async (token) => {
        const headers = { ...request.headers, authorization: `Bearer ${token}` };
        return sendRequest(await credentials.applyCredentials({ ...request, headers }, security), transportOptions);
      });
    }
    const { scopes } = getHttpBinding(call.operation);
    const authenticatedRequest = await credentials.applyCredentials(request, security, { scopes });
    const response = await sendRequest(authenticatedRequest, transportOptions);
    if (response.status !== 401 || !credentials.invalidateCredentials(authenticatedRequest, security)) return response;
    return sendRequest(await credentials.applyCredentials(request, security, { scopes }), transportOptions);
  }

  function sendCrossOriginRequest(request: HttpRequest, { signal }: OperationCall): Promise<HttpResponse> {
    return sendRequest(sanitizeCrossOriginRequest(request, secrets), {
      signal,
      timeoutMs,
      network: crossOriginNetwork,
    });
  }

  /** Retries each redirect hop separately, so that an error after a redirect never repeats the original write. */
  async function sendWithRedirects(initialRequest: HttpRequest, call: OperationCall): Promise<HttpResponse> {
    let request = initialRequest;
    let isCrossOrigin = false;
    const isIdempotent =
      call.operation.effect === "read" || call.operation.injectedInputs?.idempotencyKey !== undefined;
    // The 303 response to a write. An error from the redirect target does not mean that the write failed.
    let seeOtherResponse: HttpResponse | undefined;
    for (let redirectCount = 0; ; redirectCount++) {
      isCrossOrigin ||= redirectCount > 0 && request.url.origin !== initialRequest.url.origin;
      const currentRequest = request;
      const sendAttempt = () =>
        isCrossOrigin ? sendCrossOriginRequest(currentRequest, call) : sendAuthenticatedRequest(currentRequest, call);
      const response = await sendWithRetries(sendAttempt, isIdempotent, call.signal).catch((error) => {
        const isRedirectUnreachable =
          redirectCount > 0 && error instanceof TransportError && error.kind === "unreachable";
        throw isRedirectUnreachable ? new TransportError("interrupted", `after a redirect: ${error.message}`) : error;
      });
      const redirectRequest = createRedirectRequest(currentRequest, response, redirectCount);
      if (redirectRequest && call.isExpectedResponse?.({ status: response.status, headers: response.headers }))
        return response;
      if (!redirectRequest) return seeOtherResponse && response.status >= 300 ? seeOtherResponse : response;
      if (response.status === 303 && call.operation.effect !== "read") seeOtherResponse ??= response;
      request = redirectRequest;
    }
  }

  async function executeCall(call: OperationCall): Promise<OperationResponse> {
    const { operation } = call;
    const request = await buildBaseRequest(call);
    const errorContext: HttpErrorContext = {
      isRead: operation.effect === "read",
      baseUrlVariable,
      formatAuthHint: () =>
        exchange ? "The request used your own API permissions." : credentials.formatAuthHint(getSecurity(call)),
    };
    try {
      const response = await sendWithRedirects(request, call);
      const isSuccess = response.status >= 200 && response.status < 300;
      const isJsonExpected = !isSuccess || isJsonMediaType(getHttpBinding(operation).accept ?? "application/json");
      const decodedBody = decodeBody(response, isJsonExpected, maxResponseBytes);
      const bodyOutcome = isSuccess ? classifyBody(decodedBody, operation) : "failure";
      const { status, headers } = response;
      const isExpected =
        bodyOutcome !== "success" && call.isExpectedResponse?.({ status, headers, body: decodedBody.body });
      const outcome = isExpected ? "success" : bodyOutcome;
      // Keep only the final events, because the error is at the end of a stream and truncation would drop it.
      const details = decodedBody.isStream ? (decodedBody.body as Json[]).slice(-FINAL_EVENT_COUNT) : decodedBody.body;
      if (outcome === "failure") throw createStatusError(response, details, errorContext);
      if (outcome === "unknown") throw createUnknownCodeError(response, decodedBody.body, errorContext);
      return convertToBackendResponse(response, decodedBody, operation, outcome);
    } catch (error) {
      throw error instanceof TransportError ? convertTransportError(error, request.url.origin, errorContext) : error;
    }
  }

  async function previewRequest(call: OperationCall): Promise<JsonObject> {
    const request = await buildBaseRequest(call);
    const { method, url, headers, body } = await credentials.applyCredentials(request, getSecurity(call), {
      isDryRun: true,
    });
    const bodyPreview = Buffer.isBuffer(body) ? `(${body.length} bytes)` : body;
    const preview = { method, url: url.origin + url.pathname + url.search, headers, body: bodyPreview };
    return omitUndefined(preview) as JsonObject;
  }

  return { ...contents, executeCall, previewRequest };
}
