import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { createRoutes, HttpError } from "./toolshed-routes.js";

export const SAMPLE_TOKEN = "toolshed-sample-token";
const SPEC_PORT = 4010;

/** Serves the API of toolshed.yaml on the loopback interface. A `port` of 0 selects a free port. */
export async function startToolshed(port = 0) {
  const routes = createRoutes();
  const server = createServer(async (request, response) => {
    const routeResult = await handleRequest(routes, request).catch((error) => ({
      status: error instanceof HttpError ? error.status : 400,
      body: { message: error.message },
    }));
    response.writeHead(routeResult.status ?? 200, { "content-type": "application/json", ...routeResult.headers });
    response.end(JSON.stringify(routeResult.body));
  });
  await once(server.listen(port, "127.0.0.1"), "listening");
  return { url: `http://127.0.0.1:${server.address().port}/v1`, stop: () => server.close().closeAllConnections() };
}

async function handleRequest(routes, request) {
  if (request.headers.authorization !== `Bearer ${SAMPLE_TOKEN}`)
    throw new HttpError(401, "The bearer token is missing or invalid.");
  const { pathname, searchParams } = new URL(request.url, "http://127.0.0.1");
  const [, collection, id, subpath = ""] = /^\/v1(\/[^/]+)(?:\/([^/]+))?(.*)$/.exec(pathname) ?? [];
  const handleRoute =
    routes[`${request.method} ${pathname.slice("/v1".length)}`] ??
    routes[`${request.method} ${collection}/{}${subpath}`];
  if (!handleRoute) throw new HttpError(404, `No route matches ${request.method} ${pathname}.`);
  return handleRoute({ id, query: Object.fromEntries(searchParams), body: JSON.parse((await text(request)) || "{}") });
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const { url } = await startToolshed(SPEC_PORT);
  console.log(`The toolshed API is at ${url}. Set TOOLSHED_TOKEN=${SAMPLE_TOKEN}`);
}
