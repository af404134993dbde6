import type { ClientDefinition } from "../client.js";

const MAX_SERVER_ID_CHARS = 24;

export const client: ClientDefinition = {
  title: "Dify",
  getManualSetup: (name, url) => ({
    menuPath: "Tools > MCP > Add MCP Server (HTTP)",
    fields: {
      "Server URL": url,
      Name: name,
      "Server ID": name.toLowerCase().slice(0, MAX_SERVER_ID_CHARS),
      Header: "Authorization: Bearer <a key from MCP_API_KEYS>",
    },
  }),
};
