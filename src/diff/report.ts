import { formatTruncatedList } from "../language/words.js";
import { escapeMarkdown } from "../text/markdown.js";
import {
  CHANGE_KINDS,
  CHANGE_SEVERITIES,
  type ChangeSeverity,
  getVersionBump,
  type ToolChange,
  type VersionBump,
} from "./change.js";

interface ReportSection {
  heading: string;
  groups: { title: string; lines: string[] }[];
}

const SEVERITY_TITLES = { breaking: "Breaking", review: "To review", safe: "Safe" };
/** A change kind with more lines than this limit is summarized. */
const MAX_LINES_BY_SEVERITY = { breaking: 25, review: 8, safe: 4 };
const MAX_TOOLS_PER_LINE = 5;
const MAX_LINE_CHARS = 240;

function formatSummaryLine(changes: ToolChange[], version: string): string {
  if (changes.length === 0) return "No tool changes.";
  const counts = CHANGE_SEVERITIES.map((severity) => {
    const count = changes.filter((change) => change.severity === severity).length;
    return `${count} ${SEVERITY_TITLES[severity].toLowerCase()}`;
  });
  return `Changes: ${counts.join(", ")}. Suggested version: ${formatNextVersion(version, getVersionBump(changes))}.`;
}

function formatNextVersion(version: string, bump: VersionBump): string {
  const [major, minor, patch] = (/^(\d+)\.(\d+)\.(\d+)$/.exec(version) ?? []).slice(1).map(Number);
  if (major === undefined || minor === undefined || patch === undefined) return `a ${bump} bump`;
  const nextVersion =
    bump === "major" ? [major + 1, 0, 0] : bump === "minor" ? [major, minor + 1, 0] : [major, minor, patch + 1];
  return `${nextVersion.join(".")}, a ${bump} bump from ${version}`;
}

/** Formats `changes` for a terminal. Unless `isComplete`, tools with the same cause share a line. */
export function formatTextDiff(changes: ToolChange[], version: string, isComplete = false): string[] {
  const bodyLines = buildSections(changes, isComplete).flatMap(({ heading, groups }) => [
    heading,
    ...groups.flatMap(({ title, lines }) => [`  ${title}`, ...lines.map((line) => `    ${line}`)]),
    "",
  ]);
  return [...bodyLines, formatSummaryLine(changes, version)];
}

/** Formats `changes` for a pull request. */
export function formatMarkdownDiff(
  changes: ToolChange[],
  version: string,
  warnings: string[],
  isComplete = false,
): string[] {
  const formatBullet = (line: string): string => `- ${escapeMarkdown(line)}`;
  const bodyLines = buildSections(changes, isComplete).flatMap(({ heading, groups }) => [
    `### ${heading}`,
    "",
    ...groups.flatMap(({ title, lines }) => [`**${title}**`, "", ...lines.map(formatBullet), ""]),
  ]);
  const warningLines =
    warnings.length > 0 ? ["### Project compatibility warnings", "", ...warnings.map(formatBullet), ""] : [];
  const summary = escapeMarkdown(formatSummaryLine(changes, version));
  return ["## Tool changes", "", summary, "", ...warningLines, ...bodyLines];
}

function buildSections(changes: ToolChange[], isComplete: boolean): ReportSection[] {
  return CHANGE_SEVERITIES.flatMap((severity) => {
    const matchingChanges = changes.filter((change) => change.severity === severity);
    const groups = [...Map.groupBy(matchingChanges, ({ kind }) => kind)].map(([kind, group]) => ({
      title: `${CHANGE_KINDS[kind][1]} (${group.length})`,
      lines: isComplete ? group.map(formatChange) : summarizeChanges(severity, group),
    }));
    return groups.length > 0 ? { heading: SEVERITY_TITLES[severity], groups } : [];
  });
}

function formatChange({ tool, summary }: ToolChange): string {
  return `${tool}: ${summary}`;
}

function formatTruncatedChange(change: ToolChange): string {
  const line = formatChange(change);
  return line.length > MAX_LINE_CHARS ? `${line.slice(0, line.lastIndexOf(" ", MAX_LINE_CHARS))} …` : line;
}

function summarizeChanges(severity: ChangeSeverity, group: ToolChange[]): string[] {
  const maxLines = MAX_LINES_BY_SEVERITY[severity];
  const hasMostlyDistinctSummaries = new Set(group.map(({ summary }) => summary)).size * 2 > group.length;
  if (group.length <= maxLines && hasMostlyDistinctSummaries) return group.map(formatTruncatedChange);

  const otherChanges = group.filter(({ causes }) => causes.length === 0);
  const toolNames = otherChanges.map(({ tool }) => tool);
  const shouldListEach = toolNames.length <= (severity === "breaking" ? maxLines : 0);
  const causeLines = formatLinesByCause(group);
  const omittedCount = causeLines.length - maxLines;
  return [
    ...(shouldListEach
      ? otherChanges.map(formatTruncatedChange)
      : [formatTruncatedList(toolNames, 3 * MAX_TOOLS_PER_LINE)]),
    ...causeLines.slice(0, maxLines),
    ...(omittedCount > 0 ? [`and ${omittedCount} more (run mcpgen diff --all to list them)`] : []),
  ];
}

/** Formats one line per set of affected tools, largest set first. */
function formatLinesByCause(changes: ToolChange[]): string[] {
  const toolCauses = changes.flatMap(({ tool, causes }) => causes.map((cause) => ({ tool, cause })));
  const entriesByCause = Map.groupBy(toolCauses, ({ cause }) => cause);
  const causesByTools = Map.groupBy(entriesByCause, ([, entries]) => entries.map(({ tool }) => tool).join(" "));
  return [...causesByTools]
    .map(([tools, causes]) => ({ tools: tools.split(" "), causes: causes.map(([cause]) => cause) }))
    .sort((a, b) => b.tools.length - a.tools.length)
    .map(({ tools, causes }) => {
      const causeList = formatTruncatedList(causes, 6).replace(/\.$/, "");
      return `${causeList}: ${formatTruncatedList(tools, MAX_TOOLS_PER_LINE)}`;
    });
}
