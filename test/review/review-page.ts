import { spawn } from "node:child_process";
import { once } from "node:events";
import { registerCleanup } from "../support/cleanup.ts";
import { CLI_PATH } from "../support/paths.ts";

/** Starts `mcpgen review --web` and returns the URL that it prints. */
export async function startReviewPage(directory: string): Promise<URL> {
  const child = spawn(process.execPath, [CLI_PATH, "review", directory, "--web"], {
    stdio: ["ignore", "pipe", "inherit"],
  });
  registerCleanup(() => child.kill());
  const [output] = await once(child.stdout, "data");
  return new URL(/http:\S+/.exec(String(output))?.[0] ?? "");
}
