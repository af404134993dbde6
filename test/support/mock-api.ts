import { once } from "node:events";
import { createServer, type IncomingHttpHeaders, type OutgoingHttpHeaders, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { buffer } from "node:stream/consumers";
import { beforeEach } from "vitest";
import { registerCleanup } from "./cleanup.ts";

export interface RecordedRequest {
  method: string;
  /** The raw path and query string. */
  url: string;
  path: string;
  query: URLSearchParams;
  headers: IncomingHttpHeaders;
  bytes: Buffer;
  text: string;
}

export interface MockResponse {
  status?: number;
  headers?: OutgoingHttpHeaders;
  /** Strings and buffers are sent unchanged. Other values are sent as JSON. */
  body?: unknown;
}

/** If it returns undefined, the responder must write `response` itself or leave it open. */
export type Responder = (request: RecordedRequest, response: ServerResponse) => MockResponse | undefined;

export interface MockApi {
  url: string;
  requests: RecordedRequest[];
  /** Clears `requests` and queues `responses` in order. The last response repeats. */
  setResponses(...responses: (MockResponse | Responder)[]): void;
  /** Formats the recorded requests as `GET /path?query`. */
  getRequestLines(): string[];
}

const runningApis: MockApi[] = [];

beforeEach(() => {
  for (const api of runningApis) api.setResponses();
});

/**
 * Starts a loopback API that records requests. Before each test, `requests` is cleared and the response is reset to
 * `{}`.
 */
export async function startMockApi(): Promise<MockApi> {
  let queue: (MockResponse | Responder)[] = [];
  const server = createServer(async (incomingMessage, response) => {
    const { method = "", url = "", headers } = incomingMessage;
    const bytes = await buffer(incomingMessage);
    const [path = "", ...queryFragments] = url.split("?");
    const request = {
      method,
      url,
      path,
      query: new URLSearchParams(queryFragments.join("?")),
      headers,
      bytes,
      text: `${bytes}`,
    };
    api.requests.push(request);
    const queueEntry = (queue.length > 1 ? queue.shift() : queue[0]) ?? { body: {} };
    const mockResponse = typeof queueEntry === "function" ? queueEntry(request, response) : queueEntry;
    if (!mockResponse) return;
    const { status = 200, body } = mockResponse;
    response.writeHead(status, { "content-type": "application/json", ...mockResponse.headers });
    response.end(typeof body === "string" || Buffer.isBuffer(body) ? body : JSON.stringify(body));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  registerCleanup(() => server.close().closeAllConnections());
  const api: MockApi = {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    requests: [],
    setResponses(...responses) {
      queue = responses;
      api.requests.length = 0;
    },
    getRequestLines: () => api.requests.map(({ method, url }) => `${method} ${url}`),
  };
  runningApis.push(api);
  return api;
}
