import { YAMLException } from "js-yaml";
import stripJsonComments from "strip-json-comments";
import { InputError } from "../../errors/input-error.js";
import { createValueLimitError, getMaxExpandedSize, LIMITS, LimitError, measureDocument } from "../../errors/limits.js";
import { assertNoEditingArtifacts, decodeTextFile } from "../../errors/text-files.js";
import { type DuplicateWarning, resolveDuplicateKeys } from "./duplicate-keys.js";
import { assertSufficientHeap } from "./heap-limit.js";
import { hasDuplicateKeys, parseJsonWithDuplicates } from "./json.js";
import { detectUnsupportedText } from "./unsupported-formats.js";
import { parseYaml, resolveNumericLiterals } from "./yaml.js";

const JSON_PREFIX_PATTERN = /^\s*(\{\s*["/]|\/[/*])/;

interface ParsedDocument {
  text: string;
  value: unknown;
  duplicateKeys?: DuplicateWarning[];
}

/** Parses a JSON or YAML file. Throws an `InputError` with the line number for a syntax error. */
export function parseDocument(bytes: Uint8Array, file: string): ParsedDocument {
  assertSufficientHeap(file, { characterCount: bytes.length });
  const text = decodeTextFile(bytes, file);
  const formatError = detectUnsupportedText(text);
  if (formatError) throw new InputError("invalid_input", `${file}: ${formatError}`);
  // Parsing uses up to 100 times the memory of `text`, so the value count is estimated first.
  const [lineCount = 0, ...delimiterCounts] = [..."\n,[{"].map((delimiter) => countOccurrences(text, delimiter));
  if (Math.max(lineCount, ...delimiterCounts) > LIMITS.valueCount) throw createValueLimitError(file);
  const characterCount = text.length;
  const flowValueCount = delimiterCounts.reduce((sum, count) => sum + count);
  assertSufficientHeap(file, { characterCount, jsonValueCount: flowValueCount });

  const json = parseJson(text);
  if (json === undefined) {
    assertSufficientHeap(file, { characterCount, yamlValueCount: Math.max(lineCount, flowValueCount) });
    return { text, ...parseAsYaml(text, file) };
  }
  measureDocument(json, file, Infinity);
  if (!hasDuplicateKeys(text, json)) return { text, value: json };
  const { value, duplicates } = parseJsonWithDuplicates(text, file);
  const duplicateKeys = resolveDuplicateKeys(value, duplicates);
  // The restored duplicate values have not been checked against the limits yet.
  measureDocument(value, file, Infinity);
  return { text, value, duplicateKeys };
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/**
 * The YAML parser also accepts JSON with trailing commas, and reports line numbers. JSON comments are stripped, since
 * YAML would parse them as keys.
 */
function parseAsYaml(text: string, file: string): Omit<ParsedDocument, "text"> {
  try {
    const { documents, duplicates } = parseYaml(JSON_PREFIX_PATTERN.test(text) ? stripJsonComments(text) : text);
    if (documents.length === 0) throw new InputError("invalid_input", `${file}: the file is empty.`);
    if (documents.length > 1)
      throw new InputError(
        "invalid_input",
        `${file}: expected 1 YAML document, got ${documents.length}. Move each to a separate file.`,
      );
    const duplicateKeys = duplicates && resolveDuplicateKeys(documents[0], duplicates);
    measureDocument(documents[0], file, getMaxExpandedSize(text.length));
    return { value: resolveNumericLiterals(documents[0]), duplicateKeys };
  } catch (error) {
    if (!(error instanceof YAMLException)) throw error;
    assertNoEditingArtifacts(text, file);
    const location = `${file}${error.mark ? `:${error.mark.line + 1}` : ""}`;
    if (error.reason.includes("maxDepth"))
      throw new LimitError(location, "the document is nested too deeply", `${LIMITS.nestingDepth} levels`);
    if (error.reason.includes("maxTotalMergeKeys"))
      throw new LimitError(location, "too many keys are merged with <<", LIMITS.mergedKeys);
    throw new InputError("invalid_input", `${location}: invalid JSON or YAML: ${error.reason.slice(0, 200)}.`);
  }
}

function countOccurrences(text: string, delimiter: string): number {
  let count = 0;
  for (let index = text.indexOf(delimiter); index >= 0; index = text.indexOf(delimiter, index + 1)) count++;
  return count;
}
