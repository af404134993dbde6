import type { IncomingHttpHeaders, IncomingMessage, OutgoingHttpHeaders } from "node:http";
import { isJsonMediaType, isStreamMediaType } from "../../../http/media-types.js";
import type { HttpRequest } from "../../definition.js";
import type { Network, Route } from "./network.js";

export interface HttpResponse {
  status: number;
  headers: IncomingHttpHeaders;
  bytes: Buffer;
  /** Set if a streaming response ended early. `bytes` then contains the data received so far. */
  interruption?: TransportError;
}

export interface TransportOptions {
  signal?: AbortSignal;
  timeoutMs: number;
  network: Network;
}

/** Thrown when no complete response was received. */
export class TransportError extends Error {
  constructor(
    readonly kind: "unreachable" | "interrupted" | "timeout" | "oversized",
    message: string,
    /** The Node.js error code. */
    readonly code?: string,
  ) {
    super(message);
  }
}

/** Concurrent responses may buffer at most this multiple of `maxResponseBytes` in total. */
const SHARED_BUFFER_FACTOR = 4;
/** Responses up to this size are exempt from the shared buffer limit, so that one source cannot starve the others. */
const SMALL_RESPONSE_BYTES = 1024 * 1024;
/** An event subscription never ends, so it is closed after this idle period. */
const EVENT_STREAM_IDLE_MS = 3000;
const CONNECT_ERROR_PATTERN = /REFUSED|CERT|SIGNATURE|TLS/;
let totalBufferedBytes = 0;

/** Sends `request` without retries. `node:http` uses a third less CPU per call than `fetch`. */
export async function sendHttpRequest(request: HttpRequest, options: TransportOptions): Promise<HttpResponse> {
  const route = await options.network.getRoute(request.url);
  options.signal?.throwIfAborted();
  const response = await fetchRawResponse(request, route, options);
  const encoding = response.headers["content-encoding"] ?? "";
  if (!/gzip|deflate|br/i.test(encoding) || response.bytes.length === 0) return response;
  return { ...response, bytes: await decompressBody(response, /br/i.test(encoding), options.network.maxResponseBytes) };
}

function fetchRawResponse(request: HttpRequest, route: Route, options: TransportOptions): Promise<HttpResponse> {
  const { method, url, body } = request;
  const { signal, timeoutMs } = options;
  const { maxResponseBytes } = options.network;
  const headers: OutgoingHttpHeaders = { "accept-encoding": "gzip", ...request.headers };
  // Node adds body framing automatically only for methods that normally have a body.
  if (body !== undefined) headers["content-length"] = Buffer.byteLength(body);

  return new Promise((resolve, reject) => {
    const clientRequest = route.request(url, { method, headers, ...route.options });
    let chunks: Buffer[] | undefined = [];
    let receivedBytes = 0;
    let stream: IncomingMessage | undefined;
    let idleTimer: NodeJS.Timeout | undefined;
    const releaseResources = (): void => {
      if (chunks) totalBufferedBytes -= receivedBytes;
      chunks = undefined;
      clearTimeout(timer);
      clearTimeout(idleTimer);
      signal?.removeEventListener("abort", handleAbort);
    };
    const handleFailure = (error: unknown): void => {
      if (stream && chunks && error instanceof TransportError && hasRecords(stream, chunks, error)) {
        const { statusCode: status = 0, headers: responseHeaders } = stream;
        resolve({ status, headers: responseHeaders, bytes: Buffer.concat(chunks), interruption: error });
      } else reject(error);
      releaseResources();
      clientRequest.destroy();
    };
    const handleAbort = (): void => handleFailure(signal?.reason);
    const handleSocketError = (error: NodeJS.ErrnoException & { statusCode?: number }): void => {
      const { code = "", syscall, message, statusCode } = error;
      // `clientRequest.socket` is unset while the proxy tunnel is being opened.
      const isUnsent =
        !clientRequest.socket || syscall === "connect" || syscall === "getaddrinfo" || CONNECT_ERROR_PATTERN.test(code);
      const cause = code === "ERR_PROXY_TUNNEL" ? describeProxyError(statusCode) : code || message;
      handleFailure(new TransportError(isUnsent ? "unreachable" : "interrupted", cause, code));
    };
    const handleTimeout = (): void => handleFailure(new TransportError("timeout", `${timeoutMs / 1000} s`));
    const timer = setTimeout(handleTimeout, timeoutMs);
    signal?.addEventListener("abort", handleAbort);
    clientRequest.on("error", handleSocketError).on("response", (incomingMessage) => {
      if (incomingMessage.statusCode === 407)
        return handleFailure(new TransportError("unreachable", describeProxyError(407)));
      const mediaType = incomingMessage.headers["content-type"] ?? "";
      if (isPossibleStream(incomingMessage, mediaType)) stream = incomingMessage;
      const isSubscription = method === "GET" && /^text\/event-stream/i.test(mediaType);
      incomingMessage.on("error", handleSocketError).on("data", (chunk: Buffer) => {
        if (!chunks) return;
        if (isSubscription && chunk.includes("data"))
          idleTimer = idleTimer?.refresh() ?? setTimeout(handleTimeout, EVENT_STREAM_IDLE_MS);
        chunks.push(chunk);
        receivedBytes += chunk.length;
        totalBufferedBytes += chunk.length;
        if (receivedBytes > maxResponseBytes) handleFailure(createOversizedError(maxResponseBytes));
        else if (receivedBytes > SMALL_RESPONSE_BYTES && totalBufferedBytes > SHARED_BUFFER_FACTOR * maxResponseBytes)
          handleFailure(new TransportError("oversized", "the buffer limit shared by concurrent responses"));
      });
      incomingMessage.on("end", () => {
        if (!chunks) return;
        const bytes = chunks.length === 1 ? (chunks[0] as Buffer) : Buffer.concat(chunks);
        releaseResources();
        resolve({ status: incomingMessage.statusCode ?? 0, headers: incomingMessage.headers, bytes });
      });
    });
    clientRequest.end(body);
  });
}

/** Distinguishes a partial stream, whose records are usable, from a truncated JSON document, which is an error. */
function hasRecords({ headers }: IncomingMessage, chunks: Buffer[], { kind }: TransportError): boolean {
  if (kind === "oversized") return false;
  return isStreamMediaType(headers["content-type"] ?? "") || /^\{.*\}\r?\n/.test(Buffer.concat(chunks).toString());
}

function isPossibleStream({ statusCode, headers }: IncomingMessage, mediaType: string): boolean {
  const isOpenEndedJson = isJsonMediaType(mediaType) && headers["content-length"] === undefined;
  return statusCode === 200 && (isStreamMediaType(mediaType) || isOpenEndedJson);
}

async function decompressBody(response: HttpResponse, isBrotli: boolean, maxBytes: number): Promise<Buffer> {
  const zlib = await import("node:zlib");
  try {
    const partialFlush = isBrotli ? zlib.constants.BROTLI_OPERATION_FLUSH : zlib.constants.Z_SYNC_FLUSH;
    const options = { maxOutputLength: maxBytes, finishFlush: response.interruption && partialFlush };
    return (isBrotli ? zlib.brotliDecompressSync : zlib.unzipSync)(response.bytes, options);
  } catch (error) {
    if (error instanceof RangeError) throw createOversizedError(maxBytes);
    throw new TransportError("interrupted", "corrupt compressed body");
  }
}

/** Replaces Node's error message, which includes the proxy's untrusted status line. */
function describeProxyError(status: number | undefined): string {
  return status ? `the proxy returned HTTP ${status}` : "the proxy tunnel failed";
}

function createOversizedError(maxBytes: number): TransportError {
  return new TransportError("oversized", `${maxBytes / 2 ** 20} MB (MCP_MAX_REPLY_MB)`);
}
