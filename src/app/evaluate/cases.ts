import { readFileSync, statSync } from "node:fs";
import * as z from "zod";
import { InputError } from "../../errors/input-error.js";
import { decodeTextFile } from "../../errors/text-files.js";
import { getErrorMessage } from "../../runtime/index.js";

export interface EvaluationCase {
  line: number;
  request: string;
  kind: "operations" | "tools";
  expectedNames: Set<string>;
}

const namesSchema = z.array(z.string()).min(1);
const requestSchema = z.string().trim().min(1);
const caseSchema = z.union([
  z.object({ request: requestSchema, operations: namesSchema }),
  z.object({ request: requestSchema, tools: namesSchema }),
]);

export function readEvaluationCases(file: string): EvaluationCase[] {
  if (statSync(file).isDirectory())
    throw new InputError("invalid_option", `${file}: expected a JSON Lines file, got a directory.`);
  const lines = decodeTextFile(readFileSync(file), file).split(/\r\n?|\n/);
  const cases = lines.flatMap((text, index) => (text.trim() === "" ? [] : parseCase(text, file, index + 1)));
  if (cases.length === 0) throw new InputError("invalid_input", `${file}: the file contains no evaluation cases.`);
  return cases;
}

function parseCase(text: string, file: string, line: number): EvaluationCase {
  const createError = (cause: string): InputError => new InputError("invalid_input", `${file}:${line}: ${cause}`);
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch (error) {
    throw createError(`not valid JSON: ${getErrorMessage(error)}. Expected one case per line.`);
  }
  const { data } = caseSchema.safeParse(value);
  if (!data) throw createError('a case requires "request" and a non-empty array of either "operations" or "tools".');
  return "operations" in data
    ? { line, request: data.request, kind: "operations", expectedNames: new Set(data.operations) }
    : { line, request: data.request, kind: "tools", expectedNames: new Set(data.tools) };
}
