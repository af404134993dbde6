import type { ClientDefinition } from "../client.js";
import { joinHostPath } from "../host-environment.js";

export const client: ClientDefinition = {
  title: "Codex",
  file: {
    format: "toml",
    pathsByScope: {
      user: (host) =>
        joinHostPath(host, host.env.CODEX_HOME || joinHostPath(host, host.homeDirectory, ".codex"), "config.toml"),
      project: (host) => joinHostPath(host, ".codex", "config.toml"),
    },
    serversKey: "mcp_servers",
    createLocalEntry: (server) => server,
    createRemoteEntry: ({ url, keyVariable }) => ({ url, ...(keyVariable && { bearer_token_env_var: keyVariable }) }),
    reloadHint: "Restart Codex.",
  },
};
