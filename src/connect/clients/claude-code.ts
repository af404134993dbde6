import { type ClientDefinition, createBearerHeader } from "../client.js";
import { joinHostPath } from "../host-environment.js";

export const client: ClientDefinition = {
  title: "Claude Code",
  file: {
    format: "json",
    pathsByScope: {
      project: () => ".mcp.json",
      user: (host) => joinHostPath(host, host.env.CLAUDE_CONFIG_DIR || host.homeDirectory, ".claude.json"),
    },
    serversKey: "mcpServers",
    createLocalEntry: (server) => ({ type: "stdio", ...server }),
    createRemoteEntry: (server) => ({ type: "http", url: server.url, ...createBearerHeader(server) }),
    reloadHint: "Restart Claude Code, and approve the server if prompted.",
  },
};
