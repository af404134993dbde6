import { existsSync } from "node:fs";
import type { ClientDefinition } from "../client.js";
import { getAppDataDirectory, type HostEnvironment, joinHostPath } from "../host-environment.js";

const CONFIG_FILE_NAME = "claude_desktop_config.json";
const MSIX_PACKAGE_NAME = "Claude_pzs8sxrjxfjjc";

export const client: ClientDefinition = {
  title: "Claude Desktop",
  file: {
    format: "json",
    pathsByScope: { user: getConfigFilePath },
    serversKey: "mcpServers",
    createLocalEntry: (server) => server,
    reloadHint: "Quit and restart Claude Desktop.",
  },
  getManualSetup: (name, url) => ({
    menuPath: "Settings > Connectors > Add custom connector. The server must be publicly reachable and support OAuth",
    fields: { Name: name, URL: url },
  }),
};

/** In an MSIX installation, Windows redirects APPDATA to the package directory. */
function getConfigFilePath(host: HostEnvironment): string {
  const defaultFile = joinHostPath(host, getAppDataDirectory(host), "Claude", CONFIG_FILE_NAME);
  const { LOCALAPPDATA: localAppData } = host.env;
  if (host.platform !== "win32" || !localAppData) return defaultFile;
  const packageDirectory = joinHostPath(
    host,
    localAppData,
    "Packages",
    MSIX_PACKAGE_NAME,
    "LocalCache",
    "Roaming",
    "Claude",
  );
  const packageFile = joinHostPath(host, packageDirectory, CONFIG_FILE_NAME);
  return existsSync(packageFile) || (existsSync(packageDirectory) && !existsSync(defaultFile))
    ? packageFile
    : defaultFile;
}
