import { type AST, getStaticTOMLValue, ParseError, parseTOML } from "toml-eslint-parser";
import { formatLocation } from "../../errors/diagnostics.js";
import { InputError } from "../../errors/input-error.js";
import { isJsonObject, type Json } from "../../json/values.js";
import type { ConfigFormat } from "./format.js";

const PARSER_OPTIONS = { tomlVersion: "1.1" } as const;

/** Writes an object as a separate table. Its values must be strings or string arrays. */
export const tomlFormat: ConfigFormat = {
  parse(text, file) {
    try {
      return getStaticTOMLValue(parseTOML(text, PARSER_OPTIONS));
    } catch (error) {
      if (!(error instanceof ParseError)) throw error;
      throw new InputError(
        "invalid_input",
        `${formatLocation({ file, line: error.lineNumber })}: not valid TOML: ${error.message}.`,
      );
    }
  },

  setValue(text, path, value) {
    const entries = flattenNodes(parseTOML(text, PARSER_OPTIONS).body[0], []);
    const isAtPath = (keys: (string | number)[]): boolean => path.every((key, index) => key === keys[index]);
    const matchingNodes = entries.filter(({ keys }) => isAtPath(keys)).map(({ node }) => node);
    const [firstNode] = matchingNodes;
    if (!isJsonObject(value))
      return firstNode?.type === "TOMLKeyValue"
        ? replaceRange(text, firstNode.value.range, formatLiteral(value))
        : text;
    // Removes keys and table headers individually, to preserve the comments between them.
    const outermostNodes = matchingNodes.filter(
      (node) => node.type === "TOMLTable" || node.parent.type !== "TOMLInlineTable",
    );
    const remainingText = outermostNodes.reduceRight(
      (currentText, node) => replaceRange(currentText, getLineRange(node, text), ""),
      text,
    );
    const lines = [
      `[${path.map(formatKey).join(".")}]`,
      ...Object.entries(value).map(([key, member]) => `${formatKey(key)} = ${formatLiteral(member)}`),
    ];
    const newline = text.includes("\r\n") ? "\r\n" : "\n";
    const separator =
      remainingText.trim() === "" || /\n\r?\n$/.test(remainingText)
        ? ""
        : newline.repeat(remainingText.endsWith("\n") ? 1 : 2);
    return remainingText + separator + lines.map((line) => line + newline).join("");
  },
};

type TomlNode = AST.TOMLTable | AST.TOMLKeyValue;

/** Returns every table and key-value node in source order, with its full key path. */
function flattenNodes(
  { body }: { body: TomlNode[] },
  parentKeys: (string | number)[],
): { node: TomlNode; keys: (string | number)[] }[] {
  return body.flatMap((node) => {
    if (node.type === "TOMLTable") return [{ node, keys: node.resolvedKey }, ...flattenNodes(node, node.resolvedKey)];
    const keys = [...parentKeys, ...getStaticTOMLValue(node.key)];
    return [{ node, keys }, ...(node.value.type === "TOMLInlineTable" ? flattenNodes(node.value, keys) : [])];
  });
}

/** Returns the range of a key-value pair or table header, including the line break unless a comment follows. */
function getLineRange(node: TomlNode, text: string): [number, number] {
  const isTable = node.type === "TOMLTable";
  const end = isTable ? node.key.range[1] : node.range[1];
  const trailingMatch = (isTable ? /^[ \t]*\]+[ \t]*(\r?\n)?/ : /^[ \t]*(\r?\n)?/).exec(text.slice(end));
  return [node.range[0], end + (trailingMatch?.[0].length ?? 0)];
}

function replaceRange(text: string, [start, end]: [number, number], content: string): string {
  return text.slice(0, start) + content + text.slice(end);
}

function formatKey(key: string): string {
  return /^[\w-]+$/.test(key) ? key : JSON.stringify(key);
}

/** JSON string escapes are also valid in TOML. */
function formatLiteral(value: Json): string {
  return Array.isArray(value) ? `[${value.map(formatLiteral).join(", ")}]` : JSON.stringify(value);
}
