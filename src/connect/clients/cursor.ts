import { type ClientDefinition, createBearerHeader } from "../client.js";
import { joinHostPath } from "../host-environment.js";

export const client: ClientDefinition = {
  title: "Cursor",
  file: {
    format: "json",
    pathsByScope: {
      user: (host) => joinHostPath(host, host.homeDirectory, ".cursor", "mcp.json"),
      project: (host) => joinHostPath(host, ".cursor", "mcp.json"),
    },
    serversKey: "mcpServers",
    createLocalEntry: (server) => ({ type: "stdio", ...server }),
    createRemoteEntry: (server) => ({ url: server.url, ...createBearerHeader(server, "env:") }),
    reloadHint: "Restart Cursor.",
  },
};
