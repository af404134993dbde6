import { type ClientDefinition, createBearerHeader } from "../client.js";
import { joinHostPath } from "../host-environment.js";

export const client: ClientDefinition = {
  title: "Gemini CLI",
  // Gemini CLI's policy rules truncate a server name at the first underscore.
  normalizeServerName: (name) => name.replaceAll("_", "-"),
  file: {
    format: "json",
    pathsByScope: {
      user: (host) => joinHostPath(host, host.env.GEMINI_CLI_HOME || host.homeDirectory, ".gemini", "settings.json"),
      project: (host) => joinHostPath(host, ".gemini", "settings.json"),
    },
    serversKey: "mcpServers",
    createLocalEntry: (server) => server,
    createRemoteEntry: (server) => ({ httpUrl: server.url, ...createBearerHeader(server) }),
    reloadHint: "Restart Gemini CLI in a trusted directory.",
  },
};
