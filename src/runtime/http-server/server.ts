import { createServer, type RequestListener } from "node:http";
import { parseArgs } from "node:util";
import { getOwnProperty } from "../../json/values.js";
import type { Customisation, OperationTypes } from "../definition.js";
import { getErrorMessage, SettingError } from "../errors.js";
import { ignoreStderrErrors, reportStartupError } from "../log.js";
import { startAuditLog } from "../middleware/audit.js";
import { HmacSigner } from "../middleware/hmac-signer.js";
import { findUnknownRoleReferences } from "../roles.js";
import type { ServerDefinition } from "../server-definition.js";
import { Service } from "../service.js";
import { loadSettings } from "../settings.js";
import { createAuthenticator } from "./authentication.js";
import type { OptionalModules, RequestContext, RequestHandler, ServerContext } from "./context.js";
import { createEndpointHandler } from "./endpoint.js";
import { HttpError, sendJson } from "./http-messages.js";
import { validateHostAndOrigin } from "./origin-validation.js";
import { MessageRelay } from "./relay.js";
import { ENDPOINT_PATH, type ListenOptions, resolveServerAddress, startListening } from "./server-address.js";
import { GracefulShutdown } from "./shutdown.js";

const METADATA_PATH = "/.well-known/oauth-protected-resource";
const MIN_STATE_KEY_CHARS = 32;
/** Longer than the 60-second idle timeout of load balancers, so that the load balancer closes the connection first. */
const KEEP_ALIVE_TIMEOUT_MS = 75_000;

export interface HttpProject<Sources extends OperationTypes<Sources>> {
  definition: ServerDefinition;
  custom?: Customisation<Sources>;
  modules?: OptionalModules;
  /** The directory that contains `.env`. */
  projectDirectory?: string;
}

/** Serves over HTTP until a termination signal. `args` is `--http PORT [--host ADDRESS]`. */
export async function startHttpServer<Sources extends OperationTypes<Sources>>(
  { definition, custom: customisation = {}, modules = {}, projectDirectory }: HttpProject<Sources>,
  args: string[],
): Promise<void> {
  ignoreStderrErrors();
  try {
    // Disable uploads by path, because remote callers must not read the server's files.
    const settings = { ...(await loadSettings(definition, projectDirectory)), uploadDirectory: undefined };
    const service = new Service(definition, customisation as Customisation, settings);
    const address = resolveServerAddress(parseListenOptions(args), settings);
    const relay = new MessageRelay();
    await runServer({ service, address, relay, shutdownHooks: [], disconnectedTransports: new Set() }, modules);
  } catch (error) {
    reportStartupError(error);
    // Exit explicitly, because a module that already started may hold an open socket.
    process.stderr.write("", () => process.exit());
  }
}

function parseListenOptions(args: string[]): ListenOptions {
  try {
    const { values } = parseArgs({ args, options: { http: { type: "string" }, host: { type: "string" } } });
    return { port: Number(values.http || Number.NaN), host: values.host || "127.0.0.1" };
  } catch (error) {
    throw new SettingError(`${getErrorMessage(error)}. Usage: --http PORT [--host ADDRESS]`);
  }
}

async function runServer(serverContext: ServerContext, modules: OptionalModules): Promise<void> {
  const { service, address } = serverContext;
  const { definition } = service;
  const [roleError] = findUnknownRoleReferences(definition, Object.keys(definition.sources), service.registry.tools);
  if (roleError) throw new SettingError(roleError.message);
  service.signer = createSigner(service, modules);
  await service.withholdGuarded();
  startAuditLog(service);
  const shutdown = new GracefulShutdown(serverContext);
  const listener = createRequestListener(serverContext, modules, shutdown);
  const server = createServer({ keepAliveTimeout: KEEP_ALIVE_TIMEOUT_MS }, listener);
  await modules.redis?.enableRedis(serverContext);
  await modules.metrics?.serveMetrics(serverContext);
  const url = (await startListening(server, address)) + ENDPOINT_PATH;
  shutdown.registerSignalHandler(server);
  const { permittedTools, policy } = service.registry;
  service.log("info", "started", { server: definition.name, url, access: policy.access, tools: permittedTools.length });
}

function createSigner({ settings, secrets }: Service, { redis }: OptionalModules): HmacSigner {
  if (!redis && settings.getVariable("MCP_REDIS_URL"))
    throw new SettingError("MCP_REDIS_URL is set, but this server was generated without team.redis in mcpgen.yaml.");
  const key = settings.getVariable("MCP_STATE_KEY");
  if (key === undefined && !redis) return new HmacSigner();
  if (key !== undefined && key.length >= MIN_STATE_KEY_CHARS) return new HmacSigner(secrets.addSecret(key));
  throw new SettingError(
    `MCP_STATE_KEY must have at least ${MIN_STATE_KEY_CHARS} characters and be identical on every replica. Try: openssl rand -hex 32`,
  );
}

function createRequestListener(
  serverContext: ServerContext,
  modules: OptionalModules,
  shutdown: GracefulShutdown,
): RequestListener {
  const { service, address } = serverContext;
  const tokenVerifier = modules.tokens?.createVerifier(serverContext);
  const authenticateRequest = createAuthenticator(serverContext, tokenVerifier);
  const routes = {
    [`POST ${ENDPOINT_PATH}`]: createEndpointHandler(serverContext, tokenVerifier),
    ...modules.sse?.createSseRoutes(serverContext),
  };
  const metadataPaths = tokenVerifier?.metadata
    ? [METADATA_PATH, METADATA_PATH + ENDPOINT_PATH, new URL(tokenVerifier.metadata.url).pathname]
    : [];

  const routeRequest: RequestHandler = async (requestContext) => {
    const { request, response } = requestContext;
    const path = request.url?.split("?", 1)[0] ?? "";
    // Health probes send neither the public hostname nor credentials, and this response exposes no data.
    if (path === "/healthz")
      return sendJson(response, shutdown.hasStarted ? 503 : 200, { status: shutdown.hasStarted ? "stopping" : "ok" });
    if (metadataPaths.includes(path) && request.method === "GET")
      return sendJson(response, 200, tokenVerifier?.metadata?.document, { "access-control-allow-origin": "*" });
    validateHostAndOrigin(requestContext, address);
    if (request.method === "OPTIONS") return void response.writeHead(204).end();
    const handler = getOwnProperty(routes, `${request.method} ${path}`);
    if (!handler && path !== ENDPOINT_PATH)
      throw new HttpError(404, `Not found. The MCP endpoint is ${ENDPOINT_PATH}.`);
    requestContext.caller = await authenticateRequest?.(request);
    if (!handler) throw new HttpError(405, "Method not allowed: expected POST.", { headers: { allow: "POST" } });
    return handler(requestContext);
  };
  const handleRequest = modules.tracing?.startTracing(serverContext)(routeRequest) ?? routeRequest;

  return (request, response) => {
    const requestContext: RequestContext = { request, response };
    shutdown.trackRequest(requestContext);
    handleRequest(requestContext).catch((error) => {
      const httpError = error instanceof HttpError ? error : new HttpError(500, "Internal server error.");
      const { status } = httpError;
      const level = status >= 500 ? "error" : status === 401 || status === 403 ? "warn" : "debug";
      service.log(level, "request_refused", {
        status,
        error: getErrorMessage(error),
        from: request.socket.remoteAddress,
      });
      if (response.headersSent) response.destroy();
      else httpError.sendResponse(requestContext);
    });
  };
}
