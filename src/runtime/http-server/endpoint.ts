import type { IncomingMessage } from "node:http";
import { classifyInboundRequest } from "@modelcontextprotocol/server";
import type { Json } from "../../json/values.js";
import type { RequestHandler, ServerContext, TokenVerifier } from "./context.js";
import { getMaxBodyBytes, getRequestId, readJsonBody } from "./http-messages.js";
import { createLatestRevisionHandler } from "./latest-revision.js";
import { serveLegacyRevision } from "./legacy-revisions.js";

const LATEST_PROTOCOL_VERSION = "2026-07-28";

/** Creates the Streamable HTTP handler for all protocol revisions. */
export function createEndpointHandler(serverContext: ServerContext, tokenVerifier?: TokenVerifier): RequestHandler {
  const maxBytes = getMaxBodyBytes(serverContext.service.settings);
  const serveLatestRevision = createLatestRevisionHandler(serverContext);

  return async (requestContext) => {
    const { request, caller } = requestContext;
    const body = await readJsonBody(request, maxBytes);
    requestContext.requestId = getRequestId(body);
    if (caller && tokenVerifier?.checkScope) await tokenVerifier.checkScope(body, caller);
    return isLegacyRequest(request, body)
      ? serveLegacyRevision(requestContext, body, serverContext)
      : serveLatestRevision(requestContext, body);
  };
}

/** Returns false for a malformed request, so that the SDK's handler reports the error. */
function isLegacyRequest(request: IncomingMessage, body: Json): boolean {
  const headers = request.headers as Record<string, string | undefined>;
  const protocolVersionHeader = headers["mcp-protocol-version"];
  if (protocolVersionHeader === LATEST_PROTOCOL_VERSION) return false;
  const { kind } = classifyInboundRequest({
    httpMethod: "POST",
    protocolVersionHeader,
    mcpMethodHeader: headers["mcp-method"],
    mcpNameHeader: headers["mcp-name"],
    body,
  });
  return kind === "legacy";
}
