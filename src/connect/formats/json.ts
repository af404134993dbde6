// The main entry point of jsonc-parser uses dynamic `require` calls, which cannot be bundled.
import {
  applyEdits,
  getNodeValue,
  modify,
  type ParseError,
  parseTree,
  printParseErrorCode,
} from "jsonc-parser/lib/esm/main.js";
import { formatLocation } from "../../errors/diagnostics.js";
import { InputError } from "../../errors/input-error.js";
import type { ConfigFormat } from "./format.js";

/** JSON with comments and trailing commas (JSONC). */
export const jsonFormat: ConfigFormat = {
  parse(text, file) {
    const errors: ParseError[] = [];
    const tree = parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
    const [parseError] = errors;
    if (!parseError) return tree ? structuredClone(getNodeValue(tree)) : {};
    const line = text.slice(0, parseError.offset).split("\n").length;
    const cause = printParseErrorCode(parseError.error)
      .replace(/\B[A-Z]/g, " $&")
      .toLowerCase();
    throw new InputError("invalid_input", `${formatLocation({ file, line })}: not valid JSON: ${cause}.`);
  },

  setValue(text, path, value) {
    const indent = /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";
    const formattingOptions = {
      insertSpaces: !indent.includes("\t"),
      tabSize: indent.includes("\t") ? 4 : indent.length,
    };
    // Inserts at index 0, because appending would separate the last entry from its trailing comment.
    const edits = modify(text || "{}\n", path, value, { formattingOptions, getInsertionIndex: () => 0 });
    return applyEdits(text || "{}\n", edits);
  },
};
