import { isUtf8 } from "node:buffer";
import { accessSync, constants, existsSync, lstatSync, readFileSync, realpathSync, statSync } from "node:fs";
import { InputError } from "../errors/input-error.js";
import { replaceFile } from "../runtime/index.js";
import { type ServerEntry, upsertServerEntry } from "./server-entry.js";

/** Writes `entry` to `file` atomically. Returns false if `file` already contains it. */
export function writeServerEntry(file: string, entry: ServerEntry, force?: boolean): boolean {
  // Resolves a symlink, so that the link is preserved. A dangling symlink throws.
  const targetFile = lstatSync(file, { throwIfNoEntry: false }) ? realpathSync(file) : file;
  const stats = existsSync(targetFile) ? statSync(targetFile) : undefined;
  if (stats?.isDirectory()) throw new InputError("invalid_input", `${file}: expected a file, got a directory.`);
  const bytes = stats ? readFileSync(targetFile) : Buffer.alloc(0);
  if (!isUtf8(bytes)) throw new InputError("invalid_input", `${file}: invalid encoding. Save the file as UTF-8.`);
  const text = new TextDecoder().decode(bytes);
  const updatedText = upsertServerEntry(text, file, entry, force);
  if (updatedText === text) return false;
  // An atomic rename would bypass the file's write permission.
  if (stats) accessSync(targetFile, constants.W_OK);
  const byteOrderMark = bytes.subarray(0, bytes.length - Buffer.byteLength(text));
  // Preserves the file mode, because the file may contain the secrets of other servers.
  replaceFile(targetFile, Buffer.concat([byteOrderMark, Buffer.from(updatedText)]), stats?.mode);
  return true;
}
