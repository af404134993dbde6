import { DECLARATION_HINT_PATTERN, SECRET_NAME_HINT_PATTERN } from "../../../language/secret-context.js";
import { canHoldSecret, classifyName } from "../../../secrets/field-names.js";
import { findSecretSpans, type TextSpan } from "../../../secrets/formats.js";
import { isOpaqueValue, isReadableIdentifier, isSentence } from "../../../secrets/values.js";
import { REDACTED } from "../../secrets.js";
import { createMemberResolver, isSecretMember, type MemberContext } from "./members.js";
import { findPositionalSecrets } from "./positional.js";
import { isSourceCode, scanAssignments, scanLines, scanMarkup, scanTable, type TextRecord } from "./text-records.js";

export interface TextScanOptions {
  shouldDetectSecrets: boolean;
  /** Returns the configured visibility of the field `name`, if any. */
  getOverride(name: string): "hide" | "show" | undefined;
  /** The configured hidden field names, in lowercase. */
  hiddenNames: string[];
}

interface SecretSpan extends TextSpan {
  /** The name of the field that contains the secret, if any. */
  name?: string;
}

export const SEPARATOR_HINT_PATTERN = /[:=<\n]| is |--/;
const GLOBAL_NAME_HINT_PATTERN = new RegExp(SECRET_NAME_HINT_PATTERN, "gi");
/** These patterns extend a hint to the full name, including the preceding word, as in "API Key". */
const NAME_SUFFIX_PATTERN = /[\w-]{0,60}/y;
const NAME_PREFIX_PATTERN = /(?<=((?:\w{1,20} )?[\w.-]{0,60}))/y;
/** Nested formats are scanned in overlapping windows, because a scan uses about 50 bytes of memory per character. */
const WINDOW_CHARS = 2 * 1024 * 1024;
const OVERLAP_CHARS = WINDOW_CHARS / 2;
/** "-----BEGIN" in base64. */
const BASE64_PEM_PATTERN = /LS0tLS1CRUdJTi[A-Za-z\d+/]{40,}=*/g;

/** A fast check that skips the scan for text without a secret or hidden field name. */
export function canContainHiddenField(text: string, { shouldDetectSecrets, hiddenNames }: TextScanOptions): boolean {
  if (shouldDetectSecrets && hasSecretName(text)) return true;
  const lowercaseText = hiddenNames.length > 0 ? text.toLowerCase() : "";
  return hiddenNames.some((name) => lowercaseText.includes(name));
}

/** Finds the secrets in `text`, the value of `fieldName`, in any supported format. The returned spans may overlap. */
export function findSecretsInText(text: string, options: TextScanOptions, fieldName = ""): SecretSpan[] {
  const { shouldDetectSecrets } = options;
  const spans: SecretSpan[] = shouldDetectSecrets ? findSecretSpans(text).concat(findPositionalSecrets(text)) : [];
  if (shouldDetectSecrets && text.includes("LS0tLS1CRUdJTi")) {
    for (const { 0: base64Text, index } of text.matchAll(BASE64_PEM_PATTERN)) {
      if (Buffer.from(base64Text, "base64").includes("PRIVATE KEY"))
        spans.push({ start: index, end: index + base64Text.length });
    }
  }
  if (!SEPARATOR_HINT_PATTERN.test(text) || !canContainHiddenField(text, options)) return spans;
  const isProgramText = isSourceCode(text);
  const addFields = (records: Iterable<TextRecord>, scannedText: string, offset: number): void => {
    for (const { name, start, end } of findHiddenFields(records, scannedText, { options, fieldName, isProgramText }))
      spans.push({ name, start: start + offset, end: end + offset });
  };
  addFields(scanTable(text), text, 0);
  addFields(scanAssignments(text), text, 0);
  for (let offset = 0; offset === 0 || offset + OVERLAP_CHARS < text.length; offset += WINDOW_CHARS - OVERLAP_CHARS) {
    const windowText = text.slice(offset, offset + WINDOW_CHARS);
    if (windowText.length < text.length && !canContainHiddenField(windowText, options)) continue;
    addFields(scanMarkup(windowText), windowText, offset);
    addFields(scanLines(windowText), windowText, offset);
  }
  return spans;
}

function* findHiddenFields(
  records: Iterable<TextRecord>,
  text: string,
  { options, fieldName, isProgramText }: { options: TextScanOptions; fieldName: string; isProgramText: boolean },
): Generator<SecretSpan> {
  // `records` lists each parent before its children, so the parent's resolver is already available.
  const resolvers = new WeakMap<TextRecord, (key: string) => MemberContext>();
  for (const record of records) {
    const members = Object.fromEntries(record.fields.map(({ name, start, end }) => [name, text.slice(start, end)]));
    const inheritedContext = record.parent && resolvers.get(record.parent)?.(record.name);
    const recordContext = { ...inheritedContext, name: record.name || fieldName, isElement: record.isElement };
    const resolveMember = createMemberResolver(members, recordContext);
    if (record.hasChildren) resolvers.set(record, resolveMember);
    for (const { name: declaredName, isElement, isQuoted, start, end } of record.fields) {
      const name = isElement ? record.name : declaredName;
      const value = text.slice(start, end);
      const override = options.getOverride(name);
      const isHidden = override
        ? override === "hide"
        : options.shouldDetectSecrets &&
          (isElement ? isSecretMember([value], recordContext) : isSecretMember(value, resolveMember(name))) &&
          !isMessage(value) &&
          (!isProgramText || isLiteralInProgram(name, value, isQuoted));
      if (isHidden && start < end) yield { name, start, end };
    }
  }
}

/** True if a hint in `text` belongs to a potentially secret name. Excludes words such as "author" and "compass". */
function hasSecretName(text: string): boolean {
  if (!SECRET_NAME_HINT_PATTERN.test(text)) return false;
  for (const { 0: hint, index } of text.matchAll(GLOBAL_NAME_HINT_PATTERN)) {
    if (DECLARATION_HINT_PATTERN.test(hint)) return true;
    NAME_PREFIX_PATTERN.lastIndex = index;
    NAME_SUFFIX_PATTERN.lastIndex = index + hint.length;
    const name = `${NAME_PREFIX_PATTERN.exec(text)?.[1] ?? ""}${hint}${NAME_SUFFIX_PATTERN.exec(text)?.[0] ?? ""}`;
    if (canHoldSecret(name) || canHoldSecret(name.slice(name.indexOf(" ") + 1))) return true;
  }
  return false;
}

function isMessage(value: string): boolean {
  return /^[A-Z]/.test(value) && value.endsWith(".") && isSentence(value);
}

function isLiteralInProgram(name: string, value: string, isQuoted = false): boolean {
  // Source code can embed a configuration file with unquoted values.
  if (!isQuoted) return /^(?=.*\d)[\w+/=@#-]+$/.test(value) && isOpaqueValue(value, 8);
  return classifyName(name) === "secret" || !isReadableIdentifier(value);
}

export function redactSpans(text: string, spans: TextSpan[]): string {
  let redactedText = "";
  let position = 0;
  for (const [index, { start, end }] of spans.toSorted((a, b) => a.start - b.start).entries()) {
    if (index === 0 || start > position) redactedText += text.slice(position, start) + REDACTED;
    position = Math.max(position, end);
  }
  return redactedText + text.slice(position);
}
