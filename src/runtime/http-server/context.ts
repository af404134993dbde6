import type { IncomingMessage, ServerResponse } from "node:http";
import type { RequestId, Transport } from "@modelcontextprotocol/server";
import type { Json } from "../../json/values.js";
import type { Caller } from "../caller.js";
import type { Service } from "../service.js";
import type { MessageRelay } from "./relay.js";
import type { ServerAddress } from "./server-address.js";

/** State shared by all modules of the HTTP server. */
export interface ServerContext {
  service: Service;
  address: ServerAddress;
  relay: MessageRelay;
  /** Run during shutdown, after in-flight calls have completed. */
  shutdownHooks: (() => unknown)[];
  /** Transports whose client disconnected while calls were still running. `onclose` cancels those calls. */
  disconnectedTransports: Set<Transport>;
}

export interface RequestContext {
  request: IncomingMessage;
  response: ServerResponse;
  caller?: Caller;
  /** Set after the body is parsed, if it is a single JSON-RPC request. */
  requestId?: RequestId;
}

export type RequestHandler = (requestContext: RequestContext) => Promise<void>;

export interface TokenVerifier {
  /** Throws an `HttpError` if `token` is invalid. */
  verifyToken(token: string): Promise<Caller>;
  /** Throws an `HttpError` if `message` is denied but one additional scope would permit it. */
  checkScope?(message: Json, caller: Caller): Promise<void>;
  /** Protected resource metadata (RFC 9728). Set if clients obtain tokens through OAuth. */
  metadata?: { url: string; document: object };
  /** The scopes that a caller without a role can request. */
  scopes: string[];
}

/** The modules enabled in mcpgen.yaml. Disabled modules are not copied into the project. */
export interface OptionalModules {
  tokens?: { createVerifier(serverContext: ServerContext): TokenVerifier };
  sse?: { createSseRoutes(serverContext: ServerContext): Record<string, RequestHandler> };
  redis?: { enableRedis(serverContext: ServerContext): Promise<void> };
  metrics?: { serveMetrics(serverContext: ServerContext): Promise<void> };
  tracing?: { startTracing(serverContext: ServerContext): (handler: RequestHandler) => RequestHandler };
}
