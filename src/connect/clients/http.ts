import type { ClientDefinition } from "../client.js";

export const client: ClientDefinition = {
  title: "any HTTP host",
  getManualSetup: (name, url) => ({
    menuPath: "the MCP server settings",
    fields: {
      Name: name,
      Transport: "Streamable HTTP",
      URL: url,
      Header: "Authorization: Bearer <a key from MCP_API_KEYS>",
    },
  }),
};
