import { hash, randomUUID } from "node:crypto";
import {
  type JSONRPCMessage,
  ProtocolErrorCode,
  parseJSONRPCMessage,
  type Transport,
} from "@modelcontextprotocol/server";
import { type Caller, getSourceClaimValues } from "../caller.js";
import { createServer } from "../protocol.js";
import type { ServerDefinition } from "../server-definition.js";
import type { RequestHandler, ServerContext } from "./context.js";
import { getMaxBodyBytes, getRequestId, HttpError, readJsonBody } from "./http-messages.js";
import { createTopic } from "./relay.js";
import { SseTransport } from "./sse-transport.js";

const MAX_STREAMS_PER_CALLER = 64;

/** Serves HTTP+SSE (revision 2024-11-05). A message may arrive at a different replica from its stream. */
export function createSseRoutes(serverContext: ServerContext): Record<string, RequestHandler> {
  const { service, relay, shutdownHooks, disconnectedTransports } = serverContext;
  const maxBytes = getMaxBodyBytes(service.settings);
  const callersByTransport = new Map<Transport, Caller | undefined>();
  shutdownHooks.push(() => Promise.all([...callersByTransport.keys()].map((transport) => transport.close())));

  const handleStreamRequest: RequestHandler = async ({ response, caller }) => {
    const streamCount = [...callersByTransport.values()].filter((owner) => owner?.id === caller?.id).length;
    if (streamCount >= MAX_STREAMS_PER_CALLER)
      throw new HttpError(429, `Exceeded the limit of ${MAX_STREAMS_PER_CALLER} open streams per caller.`);
    if (response.destroyed) return;
    const sessionId = randomUUID();
    const transport = new SseTransport(response, sessionId, disconnectedTransports);
    const topic = createSessionTopic(caller, sessionId, service.definition);
    const unsubscribe = relay.subscribeToTopic(topic, (message) => transport.receiveMessage(message));
    callersByTransport.set(transport, caller);
    response.once("close", () => {
      callersByTransport.delete(transport);
      unsubscribe();
    });
    await createServer(service, { caller }).connect(transport);
  };

  const handleMessageRequest: RequestHandler = async (requestContext) => {
    const { request, response, caller } = requestContext;
    const sessionId = new URLSearchParams(request.url?.split("?")[1]).get("sessionId");
    const body = await readJsonBody(request, maxBytes);
    requestContext.requestId = getRequestId(body);
    const message = parseMessage(body);
    if (!(await relay.deliverMessage(createSessionTopic(caller, sessionId, service.definition), message)))
      throw new HttpError(404, "Unknown sessionId. Open a new stream.");
    response.writeHead(202).end();
  };

  return { "GET /sse": handleStreamRequest, "POST /messages": handleMessageRequest };
}

/** A stream keeps the identity that opened it, so the topic depends on the caller's roles, claims and token. */
function createSessionTopic(caller: Caller | undefined, sessionId: unknown, definition: ServerDefinition): string {
  const hasTokenExchange = Object.values(definition.sources).some(({ connection }) => connection.caller?.exchange);
  const identity = [caller?.roles, getSourceClaimValues(caller, definition), hasTokenExchange && caller?.token];
  return createTopic(caller, "sse", sessionId, hash("sha256", JSON.stringify(identity), "base64"));
}

function parseMessage(body: unknown): JSONRPCMessage {
  try {
    return parseJSONRPCMessage(body);
  } catch {
    throw new HttpError(400, "The body is not a valid JSON-RPC message.", { code: ProtocolErrorCode.InvalidRequest });
  }
}
