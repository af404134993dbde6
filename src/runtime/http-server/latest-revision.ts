import type { IncomingMessage } from "node:http";
import { getRequestListener } from "@hono/node-server";
import { type AuthInfo, type CacheHint, createMcpHandler } from "@modelcontextprotocol/server";
import type { Json, JsonObject } from "../../json/values.js";
import type { Caller } from "../caller.js";
import { createServer } from "../protocol.js";
import type { RequestContext, ServerContext } from "./context.js";

/** Lists change only with a release or with the caller's roles, so they are cacheable but private to each caller. */
const LIST_CACHE_HINT: CacheHint = { ttlMs: 300_000, cacheScope: "private" };
const LIST_METHODS = ["server/discover", "tools/list", "prompts/list", "resources/list", "resources/templates/list"];
const cacheHints = Object.fromEntries(LIST_METHODS.map((method) => [method, LIST_CACHE_HINT]));

type BodyHandler = (requestContext: RequestContext, body: Json) => Promise<void>;

interface ParsedRequest extends IncomingMessage {
  handlerOptions: { authInfo: AuthInfo; parsedBody: Json };
  requestId: RequestContext["requestId"];
}

/** Serves Streamable HTTP for protocol revision 2026-07-28 through the SDK's handler. */
export function createLatestRevisionHandler({ service, shutdownHooks }: ServerContext): BodyHandler {
  const onProtocolError = ({ message }: Error): void =>
    service.log("warn", "protocol_error", { error: message.slice(0, 500) });
  const handler = createMcpHandler(
    ({ authInfo }) => createServer(service, { caller: authInfo?.extra?.caller as Caller | undefined, cacheHints }),
    { legacy: "reject", onerror: onProtocolError },
  );
  shutdownHooks.push(handler.close);
  // `getRequestListener` installs lightweight Request and Response classes, which save a third of the CPU per call.
  const listener = getRequestListener(
    async (request, { incoming: incomingMessage }) => {
      const { handlerOptions, requestId } = incomingMessage as ParsedRequest;
      const response = await handler.fetch(request, handlerOptions);
      return requestId === undefined ? removeInvalidId(response) : response;
    },
    { autoCleanupIncoming: false },
  );

  return async ({ request, response, caller, requestId }, parsedBody) => {
    if (response.destroyed) return;
    const authInfo: AuthInfo = { token: "", clientId: "", scopes: [], extra: { caller } };
    await listener(Object.assign(request, { handlerOptions: { authInfo, parsedBody }, requestId }), response);
  };
}

/** For a message without a valid id, the SDK's errors have `id: null`, which MCP's schemas reject. */
async function removeInvalidId(response: Response): Promise<Response> {
  if (response.ok || !response.headers.get("content-type")?.startsWith("application/json")) return response;
  const { id: _, ...message } = (await response.json()) as JsonObject;
  return Response.json(message, { status: response.status });
}
