import { type ClientDefinition, createBearerHeader } from "../client.js";
import { getAppDataDirectory, joinHostPath } from "../host-environment.js";

export const client: ClientDefinition = {
  title: "VS Code",
  file: {
    format: "json",
    pathsByScope: {
      project: (host) => joinHostPath(host, ".vscode", "mcp.json"),
      user: (host) => joinHostPath(host, getAppDataDirectory(host), "Code", "User", "mcp.json"),
    },
    serversKey: "servers",
    createLocalEntry: (server) => ({ type: "stdio", ...server }),
    createRemoteEntry: (server) => ({ type: "http", url: server.url, ...createBearerHeader(server, "env:") }),
    reloadHint: 'In VS Code, run "MCP: List Servers" and start the server.',
  },
};
