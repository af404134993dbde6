import type { IncomingMessage, OutgoingHttpHeaders, ServerResponse } from "node:http";
import { isJsonContentType, ProtocolErrorCode, type RequestId } from "@modelcontextprotocol/server";
import { isJsonObject, type Json } from "../../json/values.js";
import type { ServerSettings } from "../settings.js";
import type { RequestContext } from "./context.js";

/** The JSON-RPC error code that the SDK uses for transport-level errors. */
const TRANSPORT_ERROR_CODE = -32000;
/** Shorter than the 60-second idle timeout of nginx and most load balancers. */
const KEEP_ALIVE_INTERVAL_MS = 15_000;

/** Aborts request handling and responds with `status`. */
export class HttpError extends Error {
  constructor(
    readonly status: number,
    message: string,
    readonly options: { headers?: OutgoingHttpHeaders; code?: number; body?: object } = {},
  ) {
    super(message);
  }

  sendResponse({ response, requestId }: RequestContext): void {
    const { headers, code = TRANSPORT_ERROR_CODE, body } = this.options;
    // MCP's schemas do not allow a null `id`, so it is omitted if `requestId` is undefined.
    const message = { jsonrpc: "2.0", id: requestId, error: { code, message: this.message } };
    sendJson(response, this.status, body ?? message, headers);
  }
}

export function sendJson(response: ServerResponse, status: number, body: unknown, headers?: OutgoingHttpHeaders): void {
  const text = JSON.stringify(body);
  const bodyHeaders = { "content-type": "application/json", "content-length": Buffer.byteLength(text) };
  response.writeHead(status, { ...bodyHeaders, ...headers }).end(text);
}

export function getMaxBodyBytes(settings: ServerSettings): number {
  return settings.getNumber("MCP_MAX_BODY_KB", 1, 4096) * 1024;
}

export async function readJsonBody(request: IncomingMessage, maxBytes: number): Promise<Json> {
  if (!isJsonContentType(request.headers["content-type"] ?? null))
    throw new HttpError(415, "Content-Type must be application/json.");
  const bytes = await readBody(request, maxBytes);
  try {
    return JSON.parse(bytes.toString());
  } catch {
    throw new HttpError(400, "The body is not valid JSON.", { code: ProtocolErrorCode.ParseError });
  }
}

/** Returns undefined unless `body` is a single request with a valid `id`. */
export function getRequestId(body: Json): RequestId | undefined {
  if (!isJsonObject(body) || typeof body.method !== "string") return undefined;
  return typeof body.id === "string" || Number.isInteger(body.id) ? (body.id as RequestId) : undefined;
}

function readBody(request: IncomingMessage, maxBytes: number): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const rejectOversizedBody = (): void =>
      reject(new HttpError(413, `The request body exceeds the limit of ${maxBytes} bytes.`));
    if (Number(request.headers["content-length"]) > maxBytes) return rejectOversizedBody();
    const chunks: Buffer[] = [];
    let receivedBytes = 0;
    const handleChunk = (chunk: Buffer): void => {
      receivedBytes += chunk.length;
      if (receivedBytes <= maxBytes) return void chunks.push(chunk);
      // Discard the remaining data instead of closing the socket, so that the client can still read the 413 response.
      request.off("data", handleChunk);
      rejectOversizedBody();
    };
    const rejectAbortedRequest = (): void =>
      reject(new HttpError(400, "The request was aborted before its body was complete."));
    if (request.destroyed) return rejectAbortedRequest();
    request.on("data", handleChunk).on("error", rejectAbortedRequest);
    request.on("end", () => resolve(Buffer.concat(chunks)));
  });
}

/** Starts a server-sent event stream on `response`, and returns a function that writes one event. */
export function startEventStream(response: ServerResponse): (data: string, event?: string) => void {
  response.writeHead(200, {
    "content-type": "text/event-stream",
    "cache-control": "no-cache, no-transform",
    "x-accel-buffering": "no",
  });
  const writeText = (text: string): void => void (response.writableEnded || response.write(text));
  const timer = setInterval(writeText, KEEP_ALIVE_INTERVAL_MS, ": keepalive\n\n");
  response.once("close", () => clearInterval(timer));
  return (data, event = "message") => writeText(`event: ${event}\ndata: ${data}\n\n`);
}
