import { cpSync } from "node:fs";
import { getStdout, runMcpgen } from "./cli.ts";
import { createTempDirectory, type FileContents } from "./files.ts";

const originalsByInput = new Map<string, Promise<string>>();

/**
 * Returns a new directory that contains `files` after `mcpgen generate` ran there with `args`. Equal inputs are
 * generated once and then copied, so any source outside `files` must be constant.
 */
export async function copyGeneratedDirectory(files: FileContents, ...args: string[]): Promise<string> {
  const originalDirectory = await originalsByInput.getOrInsertComputed(JSON.stringify([files, args]), async () => {
    const cwd = createTempDirectory(files);
    await getStdout(runMcpgen(["generate", ...args], { cwd }));
    return cwd;
  });
  const directory = createTempDirectory();
  cpSync(originalDirectory, directory, { recursive: true });
  return directory;
}
