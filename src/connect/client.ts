import type { JsonObject } from "../json/values.js";
import type { HostEnvironment } from "./host-environment.js";

export const CONFIG_SCOPES = ["user", "project"] as const;
export type ConfigScope = (typeof CONFIG_SCOPES)[number];

/** A stdio server that the client spawns. */
type LocalServer = { command: string; args: string[] };

/** An HTTP server that the client connects to. */
export interface RemoteServer {
  url: string;
  /** The environment variable from which the client reads the API key. */
  keyVariable?: string;
}

export interface ClientDefinition {
  title: string;
  /** Defined if the client restricts server names. */
  normalizeServerName?(name: string): string;
  /** Undefined if the client is configured only through its UI. */
  file?: ClientConfigFile;
  /** Returns the values to enter in the client's UI, for a server that `file` cannot represent. */
  getManualSetup?(name: string, url: string): ManualSetup;
}

export type ManualSetup = { menuPath: string; fields: Record<string, string> };

export interface ClientConfigFile {
  format: "json" | "toml";
  /**
   * The config file path by scope. The first scope is the default. A `project` path is relative to the working
   * directory.
   */
  pathsByScope: Partial<Record<ConfigScope, (hostEnvironment: HostEnvironment) => string>>;
  /** The top-level key of the map from server name to entry. */
  serversKey: string;
  createLocalEntry(server: LocalServer): JsonObject;
  createRemoteEntry?(server: RemoteServer): JsonObject;
  /** Instructions for making the client reload its config. */
  reloadHint: string;
}

/** References `keyVariable` in the client's interpolation syntax, so that the API key is never written to the file. */
export function createBearerHeader({ keyVariable }: RemoteServer, prefix = ""): JsonObject {
  return keyVariable ? { headers: { Authorization: `Bearer \${${prefix}${keyVariable}}` } } : {};
}
