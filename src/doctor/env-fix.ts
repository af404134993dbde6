import { existsSync, readFileSync } from "node:fs";
import { parse } from "dotenv";
import type { FileFix } from "../model/health.js";
import { decodeText } from "../text/decoding.js";

/** Returns a fix that replaces the effective or commented-out assignment of `variable`, or else appends one. */
export function createEnvFix(file: string, variable: string, value: string | undefined): FileFix {
  const text = value === undefined ? `# ${variable}=` : `${variable}=${value}`;
  if (!existsSync(file)) return { file, replaces: 0, text };
  const lines = decodeText(readFileSync(file)).split(/\r?\n/);
  if (lines.at(-1) === "") lines.pop();
  const assignsVariable = (line: string): boolean => Object.hasOwn(parse(line), variable);
  const assignmentIndex = lines.findLastIndex(assignsVariable);
  const index =
    assignmentIndex >= 0 ? assignmentIndex : lines.findIndex((line) => line.replace(/^#\s*/, "") === `${variable}=`);
  return index >= 0
    ? { file, line: index + 1, replaces: 1, text }
    : { file, line: lines.length + 1, replaces: 0, text };
}
