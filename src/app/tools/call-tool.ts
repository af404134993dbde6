import type { CallToolResult } from "@modelcontextprotocol/server";
import { InputError } from "../../errors/input-error.js";
import type { Access } from "../../model/access.js";
import { getErrorMessage } from "../../runtime/index.js";
import type { Logger } from "../logger.js";
import { openProjectService } from "../serve/project-service.js";

interface CallRequest {
  directory: string;
  toolName: string;
  args: Record<string, unknown>;
  access?: Access;
  dryRun?: boolean;
}

/** The request itself counts as the user's confirmation of the call. */
export async function callProjectTool(
  { directory, toolName, args, access, dryRun }: CallRequest,
  logger: Logger,
): Promise<CallToolResult> {
  if (access) process.env.MCP_ACCESS = access;
  // The result includes any tool error, so logging it would duplicate it.
  process.env.MCP_LOG_LEVEL ??= "error";
  const { service } = await openProjectService(directory, logger);
  const { signal } = new AbortController();
  return service.callTool(toolName, args, { signal, dryRun, requestConfirmation: async () => true }).catch((error) => {
    throw new InputError("invalid_option", getErrorMessage(error));
  });
}
