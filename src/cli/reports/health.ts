import type { FileFix, Finding, HealthReport } from "../../model/health.js";
import { formatCount } from "../../text/format-count.js";
import { applyStyle, type OutputLine, truncateList } from "../output.js";

const MAX_DETAIL_LINES = 10;

export function formatHealthReport({ findings, sources }: HealthReport): OutputLine[] {
  const formatSourceFindings = (name?: string): OutputLine[] =>
    findings.filter(({ source }) => source === name).flatMap(formatFinding);
  const hasPlaceholders = findings.some(({ mends: fixes }) => fixes.some(({ text }) => /<[^<>]+>/.test(text)));
  return [
    ...formatSourceFindings(undefined),
    ...sources.flatMap(({ name, passed: passedChecks, notes }) => [
      [applyStyle("bold", name)],
      ...formatSourceFindings(name),
      ...passedChecks.map((text) => [applyStyle("green", "  ok    "), text]),
      ...notes.map((text) => [applyStyle("yellow", "  note  "), text]),
    ]),
    "",
    findings.length === 0
      ? "No problems found."
      : `${formatCount(findings.length, "finding")}.${hasPlaceholders ? " Replace the <…> placeholders." : ""} Then run doctor again.`,
  ];
}

function formatFinding({ message, details, mends: fixes, command }: Finding): OutputLine[] {
  const indent = " ".repeat(8);
  return [
    [applyStyle("red", "  error "), message],
    ...truncateList(details, MAX_DETAIL_LINES).map((detail) => `${indent}  ${detail}`),
    ...fixes.flatMap((fix) => [
      indent + formatFixLocation(fix),
      ...fix.text.split("\n").map((line) => [`${indent}  `, applyStyle("cyan", line)]),
    ]),
    ...(command ? [[`${indent}${fixes.length > 0 ? "Then run" : "Run"}: `, applyStyle("cyan", command)]] : []),
  ];
}

function formatFixLocation({ file, line, replaces: replacedLineCount }: FileFix): string {
  if (line === undefined) return `In a new file ${file}, write:`;
  if (replacedLineCount === 0) return `At ${file}:${line}, insert:`;
  return `At ${file}:${line}, replace ${replacedLineCount === 1 ? "the line" : `${replacedLineCount} lines`} with:`;
}
