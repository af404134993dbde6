import { readdir } from "node:fs/promises";
import path from "node:path";

export const MARKDOWN_FILE_PATTERN = /\.(md|markdown)$/i;

/** Does not follow symlinks, so no file outside `rootDirectory` is listed. */
export async function listDocumentFiles(
  rootDirectory: string | undefined,
  pathSegments: string[],
): Promise<string[][]> {
  const entries = rootDirectory
    ? await readdir(path.join(rootDirectory, ...pathSegments), { withFileTypes: true }).catch(() => [])
    : [];
  const fileLists = entries
    .filter(({ name }) => !name.startsWith("."))
    .sort((a, b) => (a.name < b.name ? -1 : 1))
    .map((entry) => {
      const childSegments = [...pathSegments, entry.name];
      if (entry.isDirectory()) return listDocumentFiles(rootDirectory, childSegments);
      return entry.isFile() && MARKDOWN_FILE_PATTERN.test(entry.name) ? [childSegments] : [];
    });
  return (await Promise.all(fileLists)).flat();
}
