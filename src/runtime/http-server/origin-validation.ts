import { validateHostHeader, validateOriginHeader } from "@modelcontextprotocol/server";
import type { RequestContext } from "./context.js";
import { HttpError } from "./http-messages.js";
import type { ServerAddress } from "./server-address.js";

/** Blocks DNS rebinding and cross-origin requests, and sets CORS headers for `configuredOrigins`. */
export function validateHostAndOrigin(
  { request, response }: RequestContext,
  { allowedHosts, allowedOrigins, configuredOrigins }: ServerAddress,
): void {
  const { host, origin } = request.headers;
  if (!validateHostHeader(host, allowedHosts).ok)
    throw new HttpError(
      403,
      "The Host header is not allowed. The server operator can set MCP_PUBLIC_URL or MCP_ALLOWED_HOSTS.",
    );
  if (!origin) return;
  if (!validateOriginHeader(origin, allowedOrigins).ok)
    throw new HttpError(403, "The Origin header is not allowed. The server operator can set MCP_ALLOWED_ORIGINS.");
  if (!validateOriginHeader(origin, configuredOrigins).ok) return;
  response.setHeader("access-control-allow-origin", origin);
  response.setHeader("access-control-allow-headers", request.headers["access-control-request-headers"] ?? "");
  response.setHeader("access-control-expose-headers", "mcp-session-id, www-authenticate");
  response.setHeader("vary", "origin");
}
