import { randomUUID } from "node:crypto";
import {
  type ClientCapabilities,
  type JSONRPCMessage,
  type JSONRPCRequest,
  type RequestId,
  SUPPORTED_PROTOCOL_VERSIONS,
  type Transport,
} from "@modelcontextprotocol/server";
import { createServer, hasFormElicitation } from "../protocol.js";
import type { RequestContext, ServerContext } from "./context.js";
import { HttpError, sendJson, startEventStream } from "./http-messages.js";
import { createTopic } from "./relay.js";

/** The session ID encodes the client's elicitation capability, so that replicas store no session state. */
const ELICITATION_SESSION_PREFIX = "forms-";
const MAX_BATCH_MESSAGES = 100;

/**
 * Serves Streamable HTTP for the 2025 protocol revisions. The SDK's transport either binds a session to one process or
 * supports neither elicitation nor cancellation. `body` must already be validated as JSON-RPC.
 */
export async function serveLegacyRevision(
  requestContext: RequestContext,
  body: unknown,
  serverContext: ServerContext,
): Promise<void> {
  const { service, relay } = serverContext;
  const { request, response, caller } = requestContext;
  const messages = [body].flat() as JSONRPCMessage[];
  if (messages.length > MAX_BATCH_MESSAGES)
    throw new HttpError(400, `The batch exceeds the limit of ${MAX_BATCH_MESSAGES} messages.`);
  const requests = messages.filter((message) => "method" in message && "id" in message) as JSONRPCRequest[];
  if (new Set(requests.map(({ id }) => id)).size < requests.length)
    throw new HttpError(400, "Each request in a batch must have a unique id.");
  const initializeRequest = requests.find(({ method }) => method === "initialize");
  const { accept = "", "mcp-protocol-version": version, "mcp-session-id": sessionId } = request.headers;
  if (!accept.includes("application/json") || !accept.includes("text/event-stream"))
    throw new HttpError(406, "Accept must include both application/json and text/event-stream.");
  if (!initializeRequest && version !== undefined && !SUPPORTED_PROTOCOL_VERSIONS.includes(String(version)))
    throw new HttpError(400, `MCP-Protocol-Version must be one of ${SUPPORTED_PROTOCOL_VERSIONS.join(", ")}.`);

  for (const message of messages) {
    if (!("method" in message)) {
      const isAwaited = await relay.deliverMessage(createTopic(caller, "answer", message.id), message);
      if (!isAwaited) throw new HttpError(400, "No pending request matches the id of this response.");
    } else if (message.method === "notifications/cancelled" && sessionId !== undefined) {
      await relay.deliverMessage(createTopic(caller, sessionId, message.params?.requestId), message);
    }
  }
  if (requests.length === 0) return void response.writeHead(202).end();
  if (response.destroyed) return;
  if (initializeRequest) {
    const canElicit = hasFormElicitation((initializeRequest.params?.capabilities ?? {}) as ClientCapabilities);
    response.setHeader("mcp-session-id", (canElicit ? ELICITATION_SESSION_PREFIX : "") + randomUUID());
  }
  const capabilities = String(sessionId).startsWith(ELICITATION_SESSION_PREFIX) ? { elicitation: {} } : {};
  const transport = new PostTransport(requestContext, serverContext, Array.isArray(body));
  await createServer(service, { caller, capabilities }).connect(transport);
  transport.receiveRequests(requests, sessionId);
}

/**
 * The transport for one POST request. It responds with JSON, or with an event stream if the server sends a message
 * first. In these revisions a disconnect does not cancel calls, so they continue and still receive
 * `notifications/cancelled`.
 */
class PostTransport implements Transport {
  onmessage?: Transport["onmessage"];
  onclose?: () => void;
  private readonly pendingRequestIds = new Set<RequestId | undefined>();
  private readonly bufferedResponses: JSONRPCMessage[] = [];
  private readonly unsubscribeCallbacks: (() => void)[] = [];
  private writeEvent?: (data: string) => void;

  constructor(
    private readonly requestContext: RequestContext,
    private readonly serverContext: ServerContext,
    private readonly isBatch: boolean,
  ) {}

  async start(): Promise<void> {
    this.requestContext.response.once("close", () => {
      if (this.pendingRequestIds.size > 0) this.serverContext.disconnectedTransports.add(this);
    });
  }

  receiveRequests(requests: JSONRPCRequest[], sessionId: unknown): void {
    for (const { id } of requests) {
      this.pendingRequestIds.add(id);
      if (sessionId === undefined) continue;
      this.subscribeToTopic(createTopic(this.requestContext.caller, sessionId, id), (cancellation) => {
        this.onmessage?.(cancellation);
        if (!this.requestContext.response.destroyed) this.openEventStream();
        this.completeRequest(id);
      });
    }
    for (const request of requests) this.onmessage?.(request);
  }

  async send(message: JSONRPCMessage): Promise<void> {
    if (this.pendingRequestIds.size === 0) return;
    if (this.requestContext.response.destroyed) {
      if (!("method" in message)) this.completeRequest(message.id);
      else if ("id" in message) throw new Error("the client has disconnected");
      return;
    }
    if ("method" in message) {
      const outgoingMessage = "id" in message ? this.assignUniqueId(message) : message;
      return this.openEventStream()(JSON.stringify(outgoingMessage));
    }
    if (this.writeEvent) this.writeEvent(JSON.stringify(message));
    else this.bufferedResponses.push(message);
    this.completeRequest(message.id);
  }

  async close(): Promise<void> {
    this.requestContext.response.end();
  }

  /** Uses a UUID, because each transport numbers its requests from zero and the response arrives in another POST. */
  private assignUniqueId(request: JSONRPCRequest): JSONRPCRequest {
    const id = randomUUID();
    this.subscribeToTopic(createTopic(this.requestContext.caller, "answer", id), (response) =>
      this.onmessage?.({ ...response, id: request.id }),
    );
    return { ...request, id };
  }

  private subscribeToTopic(topic: string, onMessage: (message: JSONRPCMessage) => void): void {
    this.unsubscribeCallbacks.push(this.serverContext.relay.subscribeToTopic(topic, onMessage));
  }

  private openEventStream(): (data: string) => void {
    this.writeEvent ??= startEventStream(this.requestContext.response);
    for (const message of this.bufferedResponses.splice(0)) this.writeEvent(JSON.stringify(message));
    return this.writeEvent;
  }

  private completeRequest(id: RequestId | undefined): void {
    this.pendingRequestIds.delete(id);
    if (this.pendingRequestIds.size > 0) return;
    for (const unsubscribe of this.unsubscribeCallbacks) unsubscribe();
    this.serverContext.disconnectedTransports.delete(this);
    if (this.writeEvent || this.requestContext.response.destroyed) this.requestContext.response.end();
    else sendJson(this.requestContext.response, 200, this.isBatch ? this.bufferedResponses : this.bufferedResponses[0]);
  }
}
