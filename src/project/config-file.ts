import { existsSync, statSync } from "node:fs";
import path from "node:path";
import { isDeepStrictEqual } from "node:util";
import {
  type Document,
  isAlias,
  isMap,
  isNode,
  isPair,
  isScalar,
  isSeq,
  LineCounter,
  parseDocument,
  visit,
} from "yaml";
import { formatLocation } from "../errors/diagnostics.js";
import { ConfigError, InputError, OptionError } from "../errors/input-error.js";
import { formatMegabytes, LIMITS, LimitError, measureDocument } from "../errors/limits.js";
import { assertNoEditingArtifacts, decodeTextFile } from "../errors/text-files.js";
import { getValueAtPath, isObject, type Json } from "../json/values.js";
import type { ProjectConfig } from "../sources/registry.js";
import { validateConfig } from "./config-validation.js";
import { CONFIG_FILE, readFileIfExists, SCHEMA_FILE } from "./project-directory.js";

type KeyPath = ConfigError["path"];

const INITIAL_CONFIG_TEXT = `# yaml-language-server: $schema=./${SCHEMA_FILE}
# Run \`mcpgen generate\` after editing this file.

sources: {}
`;

/** The `yaml` package's default limit of 100 is too low for one alias per tool of a large API. */
const MAX_ALIAS_COUNT = 10_000;

/** Returns undefined if `directory` has no mcpgen.yaml. */
function readConfigText(directory: string): string | undefined {
  const file = path.join(directory, CONFIG_FILE);
  if (existsSync(file) && statSync(file).size > LIMITS.configBytes)
    throw new LimitError(file, "the file is too large", formatMegabytes(LIMITS.configBytes));
  const bytes = readFileIfExists(file);
  return bytes && decodeTextFile(bytes, file).replace(/\r(?!\n)/g, "\n");
}

/**
 * Keeps fixed values such as `1.10` and `007` as strings, which would otherwise be sent as 1.1 and 7. The server
 * converts them if the parameter is numeric.
 */
function preserveNumberLiterals(document: Document): void {
  const getPairKey = (node: unknown): unknown => isPair(node) && isScalar(node.key) && node.key.value;
  visit(document, {
    Scalar(visitKey, node, ancestors) {
      const isFixed =
        visitKey === "value" &&
        getPairKey(ancestors.at(-1)) === "value" &&
        getPairKey(ancestors.at(-5)) === "arguments";
      const { value, source: sourceText = "" } = node;
      if (isFixed && typeof value === "number" && /^-?\d+(\.\d+)?$/.test(sourceText) && String(value) !== sourceText)
        node.value = sourceText;
    },
  });
}

function isMergeKey({ key }: { key: unknown }): boolean {
  return isScalar(key) && key.source === "<<";
}

/** An editable mcpgen.yaml document that preserves the user's comments. */
export class ConfigFile {
  /** The config as it was read, before any edits. */
  readonly storedConfig: ProjectConfig;
  readonly exists: boolean;
  /** The file text as it was read. */
  readonly text?: string;
  private readonly document: Document;
  private readonly lineCounter = new LineCounter();
  private readonly file: string;
  /** The key paths that options have set. Each option is named after the last key of its path. */
  private readonly optionPaths: string[][] = [];
  private isChanged = false;

  /** Without `directory`, the config contains only the options that are set later. */
  constructor(readonly directory?: string) {
    this.file = path.join(directory ?? "", CONFIG_FILE);
    this.text = directory === undefined ? undefined : readConfigText(directory);
    this.exists = this.text !== undefined;
    this.document = parseDocument(this.text ?? INITIAL_CONFIG_TEXT, {
      lineCounter: this.lineCounter,
      prettyErrors: false,
      merge: true,
    });
    const [parseError] = this.document.errors;
    if (parseError) {
      assertNoEditingArtifacts(this.text ?? "", this.file);
      throw new InputError(
        "invalid_config",
        `${this.formatOffset(parseError.pos[0])}: not valid YAML: ${parseError.message}.`,
      );
    }
    preserveNumberLiterals(this.document);
    measureDocument(this.getValue(), this.file, LIMITS.expansion.bytes);
    this.storedConfig = this.getConfig();
  }

  getConfig(): ProjectConfig {
    const value = this.getValue() ?? {};
    // An empty section, such as one whose entries are all commented out, parses as null and is valid.
    const sections = isObject(value) && Object.entries(value).filter(([, section]) => section !== null);
    try {
      return validateConfig(sections ? { sources: {}, ...Object.fromEntries(sections) } : value);
    } catch (error) {
      throw error instanceof ConfigError ? this.locateError(error) : error;
    }
  }

  /** An undefined `value` keeps the current value. An empty array removes the key. */
  setOption(keyPath: string[], value: Json | undefined): void {
    if (value === undefined) return;
    this.optionPaths.push(keyPath);
    if (Array.isArray(value) && value.length === 0) this.removeKey(keyPath);
    else if (!isDeepStrictEqual(getValueAtPath(this.getValue(), keyPath), value)) this.setValue(keyPath, value);
  }

  removeKey(keyPath: string[]): void {
    if (this.document.hasIn(keyPath)) this.isChanged = this.document.deleteIn(keyPath);
  }

  /** Preserves the existing items and their comments. */
  appendItem(keyPath: string[], item: string): void {
    const listNode = this.document.getIn(keyPath, true);
    if (isSeq(listNode)) listNode.add(this.document.createNode(item));
    else this.setValue(keyPath, [item]);
    this.isChanged = true;
  }

  /** Whether `keyPath` involves a YAML anchor, alias or merge key, so that an edit could affect other entries. */
  hasAnchorOrAlias(keyPath: string[]): boolean {
    const nodes = keyPath.map((_, depth) => this.document.getIn(keyPath.slice(0, depth + 1), true));
    const isAnchorOrAlias = (node: unknown): boolean => isAlias(node) || (isNode(node) && Boolean(node.anchor));
    let isShared = nodes.some((node) => isAnchorOrAlias(node) || (isMap(node) && node.items.some(isMergeKey)));
    const lastNode = nodes.at(-1);
    if (isNode(lastNode))
      visit(lastNode, (_, node) => {
        isShared ||= isAnchorOrAlias(node);
      });
    return isShared;
  }

  renameSource(oldName: string, newName: string): void {
    const key = this.findEntryNode(["sources", oldName]);
    if (oldName === newName || !isScalar(key)) return;
    key.value = newName;
    this.isChanged = true;
  }

  /** Returns undefined if the document is unchanged. */
  getChangedText(): string | undefined {
    if (!this.isChanged) return undefined;
    const text = this.document.toString({ lineWidth: 0, flowCollectionPadding: false });
    return this.text?.includes("\r\n") ? text.replace(/\r?\n/g, "\r\n") : text;
  }

  /** Prefixes the error message with the option name, or with the file, line and key path. */
  locateError({ path: keyPath, message, hint }: ConfigError): InputError {
    const option = this.optionPaths.find((prefix) => prefix.every((key, index) => key === keyPath[index]))?.at(-1);
    if (option) return new OptionError(option, message);
    const offsets = keyPath.map((_, index) => {
      const node = this.findEntryNode(keyPath.slice(0, index + 1));
      return isNode(node) ? node.range?.[0] : undefined;
    });
    const location = this.exists
      ? this.formatOffset(offsets.findLast((offset) => offset !== undefined) ?? 0)
      : undefined;
    return new InputError("invalid_config", [location, keyPath.join("."), message].filter(Boolean).join(": "), hint);
  }

  private setValue(keyPath: string[], value: Json): void {
    for (let depth = 0; depth < keyPath.length; depth++) {
      const parentPath = keyPath.slice(0, depth);
      const node = this.document.getIn(parentPath, true);
      if (isMap(node) && node.items.length === 0) node.flow = false;
      else if (!node || isScalar(node)) this.document.setIn(parentPath, this.document.createNode({}));
    }
    const previousNode = this.document.getIn(keyPath, true);
    const node = this.document.createNode(value);
    if (isNode(previousNode))
      Object.assign(node, { comment: previousNode.comment, commentBefore: previousNode.commentBefore });
    this.document.setIn(keyPath, node);
    this.isChanged = true;
  }

  private getValue(): Json {
    try {
      return this.document.toJS({ maxAliasCount: MAX_ALIAS_COUNT }) as Json;
    } catch (error) {
      // An unresolved alias is detected only by `toJS`.
      throw new InputError("invalid_config", `${this.file}: not valid YAML: ${(error as Error).message}.`);
    }
  }

  /** Returns the key node of a mapping entry, or the item node of a sequence. */
  private findEntryNode(keyPath: KeyPath): unknown {
    const parentNode = this.document.getIn(keyPath.slice(0, -1), true);
    const lastKey = String(keyPath.at(-1));
    if (isSeq(parentNode)) return parentNode.items[Number(lastKey)];
    return isMap(parentNode)
      ? parentNode.items.find(({ key }) => isScalar(key) && String(key.value) === lastKey)?.key
      : undefined;
  }

  private formatOffset(offset: number): string {
    return formatLocation({ file: this.file, line: this.lineCounter.linePos(offset).line });
  }
}
