import { SECRET_LIST_NAME_PATTERN, XML_ITEM_TAG_PATTERN } from "../../../language/secret-context.js";
import type { TextSpan } from "../../../secrets/formats.js";
import { isReadableIdentifier, isSentence } from "../../../secrets/values.js";

/**
 * Linear-time scanners that locate named values in text. Parsers are unsuitable, because the text may be truncated,
 * quoted or mixed with natural language, and every byte outside a secret must be preserved.
 */

interface TextField extends TextSpan {
  name: string;
  isQuoted?: boolean;
  /** True if the field is an element of the list `name`. */
  isElement?: boolean;
}

/** A group of sibling fields, analogous to a JSON object. */
export interface TextRecord {
  name: string;
  parent?: TextRecord;
  hasChildren?: boolean;
  isElement?: boolean;
  fields: TextField[];
}

const QUOTED_PATTERN_SOURCE = String.raw`"(?:[^"\\\n]|\\.){0,8192}(?:"|$)|'[^'\n]{0,8192}'|\\"[^"\n]{0,8192}?\\"`;
const ASSIGNMENT_PATTERN = new RegExp(
  String.raw`(?<![\w.%-])(?<name>[\w.%\][-]{1,100})\\?["']?(?<operator> {0,8}(?:=>|:=|[:=](?![=:/]))[ \t]{0,8}| is |(?<=--[\w-]{1,60}) )(?=(?<value>${QUOTED_PATTERN_SOURCE})?)`,
  "dg",
);
const UNQUOTED_VALUE_PATTERN = /(?:(?:Basic|Bearer|Token|Bot) )?[^\s"'`&;,<>]*/iy;
/** The prefix length used to classify a value as code or natural language. */
const VALUE_SAMPLE_CHARS = 120;
const LINE_ENTRY_PATTERN =
  /^(?<indent>[ \t]*)(?<dash>- +)?(?:(?:export +)?(?<quote>["']?)(?<name>[\w./-]{1,100})\k<quote>(?<operator> *= *|:(?: +|$)))?(?<value>.*)$/dgm;
const XML_TAG_PATTERN =
  /<(?<slash>\/?)(?:[\w.-]{1,100}:)?(?<name>[\w.-]{1,100})(?<attributes>(?:\s[^<>]*)?)>(?:\s*<!\[CDATA\[(?<cdata>(?:(?!\]\]>|<!\[CDATA\[)[\s\S]){0,20000})|(?<text>[^<]*))/dg;
const XML_ATTRIBUTE_PATTERN = /(?<![\w.-])(?<name>[\w.-]{1,100})\s*=\s*(?<value>"[^"]*"|'[^']*')/dg;
/** Matches a type, call, property access or variable in source code. */
const EXPRESSION_PATTERN =
  /^(?:(?:string|str|number|int|bool|boolean|any|text|bytes|await|new|function)\b[ ;,|?]*(?:$|[ [])|[A-Za-z_$][\w$.]{0,100}(?:\(|\[["'\w]|<[A-Z])|(?:self|this|process|os|env|config|settings|options|opts|args|req|request|var|secrets|params|user)\.[A-Za-z_.]+[;,)]*$|[[{(`]|\D*[;,]$|[A-Za-z_.]+\)$)/;

const STATEMENT_LINE_PATTERN =
  /^[ \t]{0,40}(?:(?:export )?(?:const|let|function|class|interface|def|func|fn|import|package|return) [\w{("']|from [\w.]{1,80} import |if \()|\)(?:;| \{|: [\w<>, ]{1,80}[;{])$/gm;

function getSpan(match: RegExpExecArray, group: string, offset = 0): TextSpan | undefined {
  const [start, end] = match.indices?.groups?.[group] ?? [];
  return start === undefined || end === undefined ? undefined : { start: start + offset, end: end + offset };
}

function unquoteSpan(text: string, { start, end }: TextSpan): Omit<TextField, "name"> {
  const quote = /^\\?["']/.exec(text.slice(start, start + 2))?.[0] ?? "";
  const isClosed = quote !== "" && end - start >= quote.length * 2 && text.endsWith(quote, end);
  return { start: start + quote.length, end: isClosed ? end - quote.length : end, isQuoted: quote !== "" };
}

/** In source code, names such as `token` are variables and only a literal can be a secret. */
export function isSourceCode(text: string): boolean {
  const statementCount = text.match(STATEMENT_LINE_PATTERN)?.length ?? 0;
  return statementCount >= 2 && statementCount * 2000 > text.length;
}

function isCodeExpression(name: string, value: string): boolean {
  return EXPRESSION_PATTERN.test(value) || value === name;
}

/** Scans inline assignments in form data, query strings, connection strings, logs, CLI options and JSON fragments. */
export function* scanAssignments(text: string): Generator<TextRecord> {
  let record: TextRecord | undefined;
  let previousEnd = 0;
  let unquotedValueEnd = 0;
  for (const match of text.matchAll(ASSIGNMENT_PATTERN)) {
    const { name = "", operator = "" } = match.groups ?? {};
    const quotedSpan = getSpan(match, "value");
    const start = match.index + match[0].length;
    // In `a=b=c`, both values end at the same index. Reusing that index keeps the scan linear.
    if (!quotedSpan && start >= unquotedValueEnd) {
      UNQUOTED_VALUE_PATTERN.lastIndex = start;
      unquotedValueEnd = start + (UNQUOTED_VALUE_PATTERN.exec(text)?.[0].length ?? 0);
    }
    const span = quotedSpan
      ? unquoteSpan(text, quotedSpan)
      : findUnquotedValue(text, { start, end: unquotedValueEnd }, name, operator);
    if (!span) continue;
    if (!record || /[\n{}]/.test(text.slice(previousEnd, match.index))) {
      if (record) yield record;
      record = { name: "", fields: [] };
    }
    record.fields.push({ name: name.replace(/%5[BD]/gi, "."), ...span });
    previousEnd = match.index;
  }
  if (record) yield record;
}

function findUnquotedValue(text: string, span: TextSpan, name: string, operator: string): TextSpan | undefined {
  const { start } = span;
  const punctuation = /(?<!\.)[.)}\]]{1,2}$/.exec(text.slice(Math.max(start, span.end - 3), span.end))?.[0] ?? "";
  const end = span.end - punctuation.length;
  const value = text.slice(start, Math.min(end, start + VALUE_SAMPLE_CHARS));
  if (!value || isCodeExpression(name, value) || /^(\w+ )?[$%]?[{(]|^-/.test(value)) return undefined;
  // A colon or spaced equals sign also precedes ordinary words and expressions, so the value must resemble a literal.
  const isLiteral = /\d|^(Basic|Bearer) \S{8}/.test(value) && value.length >= 6 && !/^\/|[()[\]{}]/.test(value);
  const isKeywordArgument = isReadableIdentifier(value) && !/\d/.test(value) && /^[,)]/.test(text.charAt(end));
  const labelStart = start - operator.length - name.length;
  const isFlowEntry =
    /(\{ ?|, )$/.test(text.slice(Math.max(0, labelStart - 2), labelStart)) &&
    /^(,| ?\})/.test(text.slice(end, end + 2));
  if (operator === "=" ? isKeywordArgument : !(isLiteral || isFlowEntry) || operator === ":") return undefined;
  return { start, end };
}

/** Scans line-based formats with optional indentation: YAML, .env, INI, TOML, properties and HTTP headers. */
export function scanLines(text: string): TextRecord[] {
  const records: TextRecord[] = [];
  const stack: { record: TextRecord; indent: number }[] = [];
  const openRecord = (indent: number, name: string, isElement?: boolean): TextRecord => {
    const record = { name, parent: stack.at(-1)?.record, isElement, fields: [] };
    if (record.parent) record.parent.hasChildren = true;
    records.push(record);
    stack.push({ record, indent });
    return record;
  };
  let blockScalar: { field: TextField; indent: number } | undefined;
  for (const match of text.matchAll(LINE_ENTRY_PATTERN)) {
    const { indent: { length: indent } = "", dash = "", name, operator = "", value = "" } = match.groups ?? {};
    const { start, end } = getSpan(match, "value") as TextSpan;
    if (match[0].trim() === "") continue;
    if (blockScalar && indent > blockScalar.indent) {
      if (blockScalar.field.start === blockScalar.field.end) blockScalar.field.start = match.index + indent;
      blockScalar.field.end = end;
    } else blockScalar = undefined;
    // A YAML list can have the same indentation as its key.
    const nestingLevel = dash ? indent + 0.5 : indent;
    while ((stack.at(-1)?.indent ?? -2) >= (value === "---" ? -1 : nestingLevel)) stack.pop();
    let record = stack.at(-1)?.record ?? openRecord(-1, "");
    if (dash && name) record = openRecord(nestingLevel, record.name, true);
    const span = findLineSpan(text, start, value, name ?? "", operator);
    if (name === undefined) {
      if (dash && span) record.fields.push({ name: "", isElement: true, ...span });
    } else if (/^[|>][+-]?$/.test(value)) {
      const field = { name, start: end, end };
      record.fields.push(field);
      blockScalar ??= { field, indent: indent + dash.length };
    } else if (value === "") {
      if (operator.startsWith(":")) openRecord(indent + dash.length, name);
    } else if (span) record.fields.push({ name, ...span });
  }
  return records;
}

const LEADING_QUOTED_PATTERN = new RegExp(`^(?:${QUOTED_PATTERN_SOURCE})`);

function findLineSpan(text: string, start: number, line: string, name: string, operator: string): TextSpan | undefined {
  const quotedText = LEADING_QUOTED_PATTERN.exec(line)?.[0];
  if (quotedText) return unquoteSpan(text, { start, end: start + quotedText.length });
  if (/cookie$/i.test(name)) return { start, end: start + line.trimEnd().length };
  // Strip a trailing comment or assignment.
  const value = (line.split(/ #|[&; ][\w.%\][-]{1,100}=/, 1)[0] as string).trimEnd();
  const isFlowList = /^\[[^[\]{}]+\]$/.test(value) && SECRET_LIST_NAME_PATTERN.test(name);
  if (!isFlowList && operator !== "=" && (isCodeExpression(name, value) || isSentence(value))) return undefined;
  return { start, end: start + value.length };
}

/** Scans the attributes and text content of XML and HTML elements. */
export function scanMarkup(text: string): TextRecord[] {
  const root: TextRecord = { name: "", fields: [] };
  const records = [root];
  let currentRecord = root;
  for (const match of text.matchAll(XML_TAG_PATTERN)) {
    const { slash, name = "", attributes = "" } = match.groups ?? {};
    if (slash) {
      if (currentRecord.name === name) currentRecord = currentRecord.parent ?? root;
      continue;
    }
    const record: TextRecord = { name, parent: currentRecord, isElement: true, fields: [] };
    currentRecord.hasChildren = true;
    records.push(record);
    const offset = getSpan(match, "attributes")?.start;
    for (const attribute of attributes.matchAll(XML_ATTRIBUTE_PATTERN)) {
      const span = unquoteSpan(text, getSpan(attribute, "value", offset) as TextSpan);
      record.fields.push({ name: attribute.groups?.name ?? "", ...span });
    }
    if (attributes.endsWith("/")) continue;
    const { start, end } = getSpan(match, "cdata") ?? (getSpan(match, "text") as TextSpan);
    const content = text.slice(start, end);
    // Without a closing tag, `<password>` is a placeholder in documentation.
    const isLeaf = text.startsWith("</", end) || text.startsWith("]]>", end);
    if (isLeaf && content.trim() !== "") {
      const span = { start: end - content.trimStart().length, end: start + content.trimEnd().length };
      currentRecord.fields.push({ name, ...span });
      if (record.fields.length > 0) record.fields.push({ name: "value", ...span });
      else if (XML_ITEM_TAG_PATTERN.test(name)) currentRecord.fields.push({ name: "", isElement: true, ...span });
    }
    currentRecord = record;
  }
  return records;
}

/** Scans CSV (RFC 4180) or TSV text that has a header row. */
export function* scanTable(text: string): Generator<TextRecord> {
  const headerLinePattern =
    /^\uFEFF?"?[\w .()/#-]{0,100}"?([,;\t|])(?:"?[\w .()/#-]{0,100}"?\1){0,500}"?[\w .()/#-]{0,100}"?\r?\n/;
  const delimiter = headerLinePattern.exec(text)?.[1];
  if (!delimiter) return;
  const cellPattern = new RegExp(
    `(?<cell>"[^"]*(?:""[^"]*)*"|[^${delimiter}\\r\\n]*)(?<end>[${delimiter}]|\\r?\\n|$)`,
    "dgy",
  );
  let columnNames: string[] | undefined;
  let cells: TextSpan[] = [];
  for (const match of text.matchAll(cellPattern)) {
    cells.push(unquoteSpan(text, getSpan(match, "cell") as TextSpan));
    if (match.groups?.end === delimiter) continue;
    const header = columnNames;
    if (!header) columnNames = cells.map(({ start, end }) => text.slice(start, end).trim());
    // A sentence with commas can resemble a header, but the following lines then have different cell counts.
    else if (cells.length > 1 && (cells.length === header.length || !header.some(isSentence)))
      yield { name: "", fields: cells.map((cell, index) => ({ name: header[index] ?? "", ...cell })) };
    cells = [];
  }
}
