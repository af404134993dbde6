import { existsSync, readFileSync } from "node:fs";
import { type BuildOptions, build } from "esbuild";
import { replaceFile } from "./replace-file.js";

export const BUNDLE_OPTIONS = {
  bundle: true,
  write: false,
  platform: "node",
  // A .mcpb bundle runs on the Node.js version embedded in Claude Desktop.
  target: "node24",
  format: "cjs",
  // A script run from a code cache cannot use `import()`. For template literals, see `encodeAscii`.
  supported: { "dynamic-import": false, "template-literal": false },
} satisfies BuildOptions;

/** `lineLimit` is set because Node.js prints the entire source line of an uncaught error. */
export const SERVER_BUNDLE_OPTIONS = { ...BUNDLE_OPTIONS, minify: true, lineLimit: 500 } satisfies BuildOptions;

export async function bundleCode(options: BuildOptions): Promise<string> {
  const { outputFiles } = await build({ ...options, write: false });
  return outputFiles.map(({ text }) => text).join("");
}

export function hasContent(file: string, content: Buffer): boolean {
  return existsSync(file) && readFileSync(file).equals(content);
}

/** An unchanged file is not rewritten, so that its code cache stays valid. */
export function writeIfChanged(file: string, content: Buffer): void {
  if (!hasContent(file, content)) replaceFile(file, content);
}

/**
 * One non-ASCII character makes V8 store the entire source as two-byte characters, which slows startup by 10%. Without
 * template literals, esbuild emits such characters only in regular expressions and comments, where escapes are safe.
 */
export function encodeAscii(code: string): Buffer {
  const escapedCode = code.replace(/\\\\|\\?([\x80-\uffff])/g, (text, nonAsciiCharacter?: string) =>
    nonAsciiCharacter ? `\\u${nonAsciiCharacter.charCodeAt(0).toString(16).padStart(4, "0")}` : text,
  );
  return Buffer.from(escapedCode);
}
