import type { Json, JsonObject } from "../../json/values.js";
import type { Visibility } from "../../model/plan.js";
import { canHoldSecret, classifyName, isSecretName } from "../../secrets/field-names.js";
import { REDACTED } from "../secrets.js";
import { decodeBase64Content } from "./base64-content.js";
import { createRowNameResolver, findColumnNames } from "./secrets/arrays.js";
import { rewriteJsonInText } from "./secrets/json-text.js";
import { createMemberResolver, isSecretMember, type MemberContext } from "./secrets/members.js";
import { canContainHiddenField, findSecretsInText, redactSpans, type TextScanOptions } from "./secrets/text.js";

export interface RedactionOptions extends Visibility {
  /** Disables secret detection, for operations that exist to return a credential. */
  shouldShowSecrets?: boolean;
  /** Replaces a hidden member's value with a placeholder instead of removing the member. */
  shouldKeepNames?: boolean;
  redactText(text: string): string;
}

const MAX_DEPTH = 200;
/** Limits recursion into JSON embedded in strings. Deeper text is scanned without parsing. */
const MAX_TEXT_DEPTH = 4;
const MIN_TEXT_CHARS = 5;
const PRIVATE_KEY_HEADER_PATTERN = /^-----BEGIN [A-Z\d ]{0,20}PRIVATE KEY(?: BLOCK)?-----\s*$/;

/**
 * Redacts secrets, configured hidden fields and the server's credentials from `value`, and adds their paths to
 * `redactedPaths`. Object members are removed; array elements and substrings become `[redacted]`. `path` locates
 * `value` in its response. Unchanged objects are returned without copying.
 */
export function redactFields(
  value: Json,
  options: RedactionOptions,
  redactedPaths: Set<string>,
  path: string[] = [],
  depth = 0,
): Json {
  return new Redactor(options, redactedPaths, path.slice(0, -1)).visitRoot(value, path.at(-1), depth);
}

class Redactor {
  private readonly hiddenSuffixes: string[];
  private readonly shownSuffixes: string[];
  private readonly textOptions: TextScanOptions;
  private textDepth = 0;

  constructor(
    private readonly options: RedactionOptions,
    private readonly redactedPaths: Set<string>,
    private readonly path: string[],
  ) {
    const convertToSuffixes = (entries: string[] = []): string[] => entries.map((entry) => `.${entry.toLowerCase()}`);
    this.hiddenSuffixes = convertToSuffixes(options.hide);
    this.shownSuffixes = convertToSuffixes(options.show);
    this.textOptions = {
      shouldDetectSecrets: !options.shouldShowSecrets,
      getOverride: (name) => this.getOverride(name),
      hiddenNames: this.hiddenSuffixes.map((suffix) => suffix.replace(/\.\*$/, "").split(".").at(-1) as string),
    };
  }

  visitRoot(value: Json, name: string | undefined, depth: number): Json {
    if (name === undefined) return this.visitElement(value, { name: "" }, depth);
    const override = this.getOverride(name);
    this.path.push(name);
    if (override === "hide") return Array.isArray(value) ? value.map(() => this.markRedacted()) : this.markRedacted();
    return this.visitElement(value, { name: override === "show" ? "" : name }, depth);
  }

  /** Replaces a secret with a placeholder instead of removing it, so arrays keep their length. */
  private visitElement(value: Json, context: MemberContext, depth: number): Json {
    if (Array.isArray(value) && this.isSecret(value, context)) return value.map(() => this.markRedacted());
    const isSecret = !Array.isArray(value) && this.isSecret(context.isElement ? [value] : value, context);
    return isSecret ? this.markRedacted() : this.visitValue(value, context, depth);
  }

  private visitValue(value: Json, context: MemberContext, depth: number, columnNames?: string[]): Json {
    if (typeof value === "string") return this.visitText(value, context, depth);
    if (typeof value !== "object" || value === null) return value;
    if (depth > MAX_DEPTH) return "[nested too deeply]";
    if (Array.isArray(value)) return this.visitArray(value, context, depth, columnNames);
    return this.visitObject(value, context, depth);
  }

  private visitObject(object: JsonObject, context: MemberContext, depth: number): JsonObject {
    const resolveMember = createMemberResolver(object, context);
    const encodedKey = this.findEncodedSecret(object, depth);
    let columnNames: string[] | undefined;
    let members: [string, Json][] | undefined;
    let unchangedCount = 0;
    for (const key in object) {
      const member = object[key] as Json;
      const name = this.options.redactText(key);
      const override = this.getOverride(name);
      const memberContext = override === "show" ? { name: "" } : resolveMember(key);
      this.path.push(name);
      let redactedMember: Json | undefined;
      if (override === "show" && typeof member === "string") redactedMember = this.redactServerCredentials(member);
      else if (override === "hide" || key === encodedKey || this.isSecret(member, memberContext)) {
        const placeholder = this.markRedacted();
        // Embedded JSON can be written back as one string, so it needs a placeholder to restore the value from.
        redactedMember = this.textDepth > 0 || this.options.shouldKeepNames ? placeholder : undefined;
      } else {
        if (Array.isArray(member) && Array.isArray(member[0])) columnNames ??= findColumnNames(object);
        redactedMember = this.visitValue(member, memberContext, depth + 1, columnNames);
      }
      this.path.pop();
      if (!members && redactedMember === member && name === key) unchangedCount++;
      else {
        members ??= Object.entries(object).slice(0, unchangedCount);
        if (redactedMember !== undefined) members.push([name, redactedMember]);
      }
    }
    return members ? Object.fromEntries(members) : object;
  }

  private visitArray(array: Json[], context: MemberContext, depth: number, columnNames?: string[]): Json[] {
    const elementContext = { ...context, isElement: true };
    const getRowNames = createRowNameResolver(array, columnNames);
    let isInPrivateKey = false;
    const redactedElements = array.map((element, index) => {
      // A PEM file may be represented as an array of lines.
      if (typeof element === "string" && element.startsWith("-----"))
        isInPrivateKey = PRIVATE_KEY_HEADER_PATTERN.test(element);
      else if (isInPrivateKey) return this.visitElement(element, { name: "", isDeclaredSecret: true }, depth + 1);
      const cellNames = getRowNames?.(index);
      if (cellNames && Array.isArray(element)) return this.visitRow(element, cellNames, depth + 1);
      const previousElement = array[index - 1];
      const isOptionValue =
        typeof previousElement === "string" && /^--[\w-]+$/.test(previousElement) && !/^-/.test(String(element));
      return this.visitElement(element, isOptionValue ? { name: previousElement } : elementContext, depth + 1);
    });
    return redactedElements.every((element, index) => element === array[index]) ? array : redactedElements;
  }

  private visitRow(row: Json[], cellNames: string[], depth: number): Json[] {
    const members = Object.fromEntries(row.map((cell, index) => [cellNames[index] ?? "", cell]));
    const resolveMember = createMemberResolver(members, { name: "" });
    const redactedCells = row.map((cell, index) => {
      const name = cellNames[index] ?? "";
      const override = this.getOverride(name);
      const cellContext = override === "show" ? { name: "" } : resolveMember(name);
      this.path.push(name);
      const result = override === "hide" ? this.markRedacted() : this.visitElement(cell, cellContext, depth + 1);
      this.path.pop();
      return result;
    });
    return redactedCells.every((cell, index) => cell === row[index]) ? row : redactedCells;
  }

  private visitText(originalText: string, context: MemberContext, depth: number): string {
    const text = this.redactServerCredentials(originalText);
    if (text.length < MIN_TEXT_CHARS || classifyName(context.name) === "position") return text;
    const redactPlainText = (plainText: string): string => {
      const spans = findSecretsInText(plainText, this.textOptions, context.name);
      for (const { name } of spans) this.markRedacted(name);
      return spans.length > 0 ? redactSpans(plainText, spans) : plainText;
    };
    const shouldParse =
      this.textDepth < MAX_TEXT_DEPTH &&
      text.includes('"') &&
      (canHoldSecret(context.name) || text.includes(":\\/\\/") || canContainHiddenField(text, this.textOptions));
    if (!shouldParse) return redactPlainText(text);
    this.textDepth++;
    const redactJson = (value: Json): Json => this.visitElement(value, context, depth + 1);
    const redactedText = rewriteJsonInText(text, redactJson, redactPlainText);
    this.textDepth--;
    return redactedText;
  }

  private redactServerCredentials(text: string): string {
    const redactedText = this.options.redactText(text);
    if (redactedText !== text) this.markRedacted();
    return redactedText;
  }

  /** Returns the key of the base64 member of `object` if its decoded text contains a secret. */
  private findEncodedSecret(object: JsonObject, depth: number): string | undefined {
    if (object.encoding !== "base64" && object.content_base64 === undefined) return undefined;
    const { content_text: _, ...members } = object;
    const content = decodeBase64Content(members);
    if (!content || [content.key, "content_text"].some((name) => this.getOverride(name) === "show")) return undefined;
    const { key, text } = content;
    return redactFields(text, this.options, new Set(), [], depth + 1) === text ? undefined : key;
  }

  private isSecret(value: Json, context: MemberContext): boolean {
    if (this.options.shouldShowSecrets || !isSecretMember(value, context)) return false;
    if (typeof value !== "string" || isSecretName(context.name)) return true;
    // An echoed Authorization header keeps its scheme, which helps diagnose authentication errors.
    return isSecretMember(this.options.redactText(value), context);
  }

  private getOverride(name: string): "hide" | "show" | undefined {
    if (this.hiddenSuffixes.length === 0 && this.shownSuffixes.length === 0) return undefined;
    const fullPath = `.${[...this.path, name].join(".")}`.toLowerCase();
    const wildcardPath = `.${[...this.path, "*"].join(".")}`.toLowerCase();
    const isMatch = (suffix: string): boolean => fullPath.endsWith(suffix) || wildcardPath.endsWith(suffix);
    return this.hiddenSuffixes.some(isMatch) ? "hide" : this.shownSuffixes.some(isMatch) ? "show" : undefined;
  }

  /** Records the current path, or `fieldName` for a plain-text response, and returns the placeholder. */
  private markRedacted(fieldName?: string): string {
    this.redactedPaths.add(this.path.join(".") || fieldName || "data");
    return REDACTED;
  }
}
