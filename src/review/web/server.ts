import { randomBytes, timingSafeEqual } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import * as z from "zod";
import { InputError } from "../../errors/input-error.js";
import { isValidPort } from "../../http/port.js";
import { readPackageFile } from "../../installation.js";
import { getOwnProperty } from "../../json/values.js";
import type { Access } from "../../model/access.js";
import { getErrorMessage } from "../../runtime/index.js";
import type { ReviewStore } from "../review-store.js";
import { accessSchema, REVIEW_ACTIONS } from "./actions.js";

const LOOPBACK_HOST = "127.0.0.1";
const MAX_BODY_BYTES = 4 * 1024 * 1024;
const STATIC_FILES: Record<string, [file: string, contentType: string]> = {
  "/": ["index.html", "text/html"],
  "/main.js": ["main.js", "text/javascript"],
  "/page.css": ["page.css", "text/css"],
};
const SECURITY_HEADERS = {
  "content-security-policy":
    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
  "x-content-type-options": "nosniff",
  "cache-control": "no-store",
};

type ResponseTuple = [status: number, body: string, contentType?: string];

/** Serves the review page until the process exits. Returns its URL, with the access token as the fragment. */
export async function serveReviewPage(
  store: ReviewStore,
  options: { port?: number; access?: Access; formatError(error: InputError): string },
): Promise<string> {
  const { port = 0 } = options;
  if (!isValidPort(port))
    throw new InputError("invalid_option", `Invalid --port: expected an integer from 0 to 65535, got ${port}.`);
  // A token is required because other local users and processes can also connect to loopback.
  const accessToken = randomBytes(16).toString("hex");
  let previousAction: Promise<unknown> = Promise.resolve();

  async function handleRequest(request: IncomingMessage): Promise<ResponseTuple> {
    const { host = "", origin = `http://${host}`, authorization = "" } = request.headers;
    const isLoopbackHost = [LOOPBACK_HOST, "localhost"].some((name) => host === `${name}:${request.socket.localPort}`);
    if (!isLoopbackHost || origin !== `http://${host}`)
      return createError(403, "Invalid Host or Origin header: only same-origin loopback requests are accepted.");
    const [path = ""] = (request.url ?? "").split("?");
    const file = request.method === "GET" ? getOwnProperty(STATIC_FILES, path) : undefined;
    if (file) return [200, readPackageFile(`dist/page/${file[0]}`), file[1]];
    const action = request.method === "POST" ? getOwnProperty(REVIEW_ACTIONS, path.replace(/^\/api\//, "")) : undefined;
    if (!action) return createError(404, `Not found: ${request.method} ${path}.`);
    const [actualHeader, expectedHeader] = [Buffer.from(authorization), Buffer.from(`Bearer ${accessToken}`)];
    if (actualHeader.length !== expectedHeader.length || !timingSafeEqual(actualHeader, expectedHeader))
      return createError(401, "Missing or invalid access token. Open the full URL that mcpgen review --web printed.");
    if (!(Number(request.headers["content-length"]) <= MAX_BODY_BYTES))
      return createError(413, `Content-Length is missing or exceeds the limit of ${MAX_BODY_BYTES} bytes.`);

    const body = await json(request);
    const { access = options.access } = accessSchema.parse(body);
    const input = action.schema.parse(body) as never;
    // Actions run sequentially, so each one reads the project state that the previous one wrote.
    const result = previousAction.then(
      () => action.handleAction(input, { store, loadReview: () => store.loadReview(access) }) as Promise<unknown>,
    );
    previousAction = result.catch(() => {});
    return [200, JSON.stringify((await result) ?? null)];
  }

  const server = createServer(async (request, response) => {
    const [status, body, contentType = "application/json"] = await handleRequest(request).catch((error) =>
      convertErrorToResponse(error, options.formatError),
    );
    response.writeHead(status, { ...SECURITY_HEADERS, "content-type": `${contentType}; charset=utf-8` }).end(body);
  });
  await once(server.listen(port, LOOPBACK_HOST), "listening");
  return `http://${LOOPBACK_HOST}:${(server.address() as AddressInfo).port}/#${accessToken}`;
}

function convertErrorToResponse(error: unknown, formatError: (error: InputError) => string): ResponseTuple {
  if (error instanceof z.ZodError) return createError(400, z.prettifyError(error));
  if (error instanceof InputError) return createError(409, formatError(error));
  return createError(error instanceof SyntaxError ? 400 : 500, getErrorMessage(error));
}

function createError(status: number, error: string): ResponseTuple {
  return [status, JSON.stringify({ error })];
}
