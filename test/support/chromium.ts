import { existsSync } from "node:fs";
import path from "node:path";
import { chromium } from "playwright-core";

/** Launches the executable in `CHROMIUM`, falling back to `chromium` on `PATH`. */
export function launchChromium() {
  const candidatePaths = (process.env.PATH ?? "")
    .split(path.delimiter)
    .map((directory) => path.join(directory, "chromium"));
  const executablePath = process.env.CHROMIUM ?? candidatePaths.find(existsSync);
  if (!executablePath)
    throw new Error("chromium was not found on PATH. Install it, or set CHROMIUM to its executable path.");
  return chromium.launch({ executablePath });
}
