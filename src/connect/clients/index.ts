import type { ClientDefinition } from "../client.js";

/** Keyed by the `client` argument of `mcpgen connect`. */
export const CLIENT_LOADERS: Record<string, () => Promise<{ client: ClientDefinition }>> = {
  "claude-code": () => import("./claude-code.js"),
  "claude-desktop": () => import("./claude-desktop.js"),
  codex: () => import("./codex.js"),
  cursor: () => import("./cursor.js"),
  gemini: () => import("./gemini.js"),
  vscode: () => import("./vscode.js"),
  dify: () => import("./dify.js"),
  http: () => import("./http.js"),
};
