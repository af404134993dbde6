import { styleText } from "node:util";

type Style = "bold" | "red" | "green" | "yellow" | "cyan";

/** `style` is separate from `text`, so that escape sequences in `text` can be stripped. */
interface StyledText {
  style: Style;
  text: string;
}

export type OutputLine = string | (string | StyledText)[];

export function applyStyle(style: Style, text: string): StyledText {
  return { style, text };
}

/** Text from a spec must not move the terminal cursor or insert line breaks. */
function stripControlCharacters(line: string): string {
  return line.replace(/\p{Cc}+/gu, " ");
}

function writeLines(stream: NodeJS.WriteStream, lines: OutputLine[]): void {
  const hasColor = stream.isTTY && !process.env.NO_COLOR && process.env.TERM !== "dumb";
  const renderSegment = (segment: string | StyledText): string => {
    if (typeof segment === "string") return stripControlCharacters(segment);
    return hasColor
      ? styleText(segment.style, stripControlCharacters(segment.text), { validateStream: false })
      : stripControlCharacters(segment.text);
  };
  stream.write(lines.map((line) => `${[line].flat().map(renderSegment).join("")}\n`).join(""));
}

export function printLines(lines: OutputLine[]): void {
  writeLines(process.stdout, lines);
}

/** Also escapes U+007F to U+009F, which terminals interpret and `JSON.stringify` leaves unescaped. */
export function printJson(value: unknown): void {
  const escapeCharacter = (character: string): string => `\\u00${character.charCodeAt(0).toString(16)}`;
  process.stdout.write(`${JSON.stringify(value, null, 2).replace(/[\x7f-\x9f]/g, escapeCharacter)}\n`);
}

export function printWarning(message: string): void {
  writeLines(process.stderr, [[applyStyle("red", "mcpgen:"), ` ${message}`]]);
}

export function reportFailure(message: string): void {
  printWarning(message);
  process.exitCode = 1;
}

/** Quotes `text` for a command that the user may paste into a shell. cmd.exe supports only double quotes. */
export function quoteShellArgument(text: string): string {
  if (process.platform === "win32") return /^[\w./:\\-]+$/.test(text) ? text : `"${text.replaceAll('"', '\\"')}"`;
  return /^[\w./:@-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
}

/** Ignores EPIPE, since a reader such as `head` may exit early. Other write errors, such as ENOSPC, are fatal. */
export function handleOutputErrors(): void {
  process.stderr.on("error", () => {});
  process.stdout.on("error", ({ code }: NodeJS.ErrnoException) => {
    if (code === "EPIPE") return;
    printWarning(`Cannot write to stdout (${code}).`);
    process.exit(2);
  });
}

/** Returns the first `maxCount` items, followed by a count of the omitted items. */
export function truncateList(items: string[], maxCount: number): string[] {
  return items.length > maxCount
    ? [...items.slice(0, maxCount), `and ${items.length - maxCount} more (use --json to list all)`]
    : items;
}

/** Overwrites the progress line on a TTY with `stage`. Clears the line if `stage` is undefined. */
export function showProgress(stage?: string): void {
  const { stderr } = process;
  if (!stderr.isTTY || process.env.TERM === "dumb") return;
  stderr.cursorTo(0);
  stderr.clearLine(0);
  if (stage) stderr.write(`${stage}…`);
}
