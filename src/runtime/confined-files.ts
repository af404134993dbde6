import { readFile, realpath, stat } from "node:fs/promises";
import path from "node:path";

/**
 * Reads `file` if it resolves, after symlinks, to a path inside `directory` without a dotfile segment such as `.env`.
 * Returns undefined for every failure, so a caller cannot probe for other files.
 */
export async function readConfinedFile(directory: string, file: string, maxBytes: number): Promise<Buffer | undefined> {
  try {
    const rootPath = await realpath(directory);
    const targetPath = await realpath(path.resolve(rootPath, file));
    const relativePath = path.relative(rootPath, targetPath);
    if (path.isAbsolute(relativePath) || relativePath.split(path.sep).some((name) => name.startsWith(".")))
      return undefined;
    const stats = await stat(targetPath);
    return stats.isFile() && stats.size <= maxBytes ? await readFile(targetPath) : undefined;
  } catch {
    return undefined;
  }
}
