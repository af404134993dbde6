import path from "node:path";

/** The values that determine a client's config file paths. */
export interface HostEnvironment {
  platform: NodeJS.Platform;
  homeDirectory: string;
  env: Record<string, string | undefined>;
}

export function joinHostPath({ platform }: HostEnvironment, ...segments: string[]): string {
  return (platform === "win32" ? path.win32 : path.posix).join(...segments);
}

/** Returns the parent directory of Electron applications' settings. */
export function getAppDataDirectory(host: HostEnvironment): string {
  const { platform, homeDirectory, env } = host;
  if (platform === "darwin") return joinHostPath(host, homeDirectory, "Library", "Application Support");
  if (platform === "win32") return env.APPDATA || joinHostPath(host, homeDirectory, "AppData", "Roaming");
  return env.XDG_CONFIG_HOME || joinHostPath(host, homeDirectory, ".config");
}
