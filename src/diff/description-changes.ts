import { isDeepStrictEqual } from "node:util";
import { getOwnProperty } from "../json/values.js";
import { findDifferences } from "../snapshot/compare.js";
import { collectDescriptions, isArgumentVisible } from "../snapshot/schemas.js";
import { formatUpstreamText } from "../snapshot/tool-entries.js";
import type { ToolSnapshot } from "../snapshot/types.js";
import { createChange, reportItems, type ToolChange } from "./change.js";

/** A description change is `derivedDescription` if the tool's structure changed and the upstream text did not. */
export function diffDescriptions(oldTool: ToolSnapshot, newTool: ToolSnapshot, isRestructured: boolean): ToolChange[] {
  const { name } = newTool.tool;
  const sectionDifferences = findDifferences<string>(getSections(oldTool), getSections(newTool));
  const hasUpstreamChanged = getUpstreamText(oldTool) !== getUpstreamText(newTool);
  const changedPaths = Object.keys(newTool.arguments)
    .flatMap((argument) => findChangedPaths(argument, oldTool, newTool))
    .filter((path) => path !== "more_arguments")
    .sort();
  const changes = reportItems(name, "argumentDescription", "Changed argument descriptions", changedPaths);
  if (sectionDifferences.length > 0) {
    const kind = isRestructured && !hasUpstreamChanged ? "derivedDescription" : "description";
    const texts = sectionDifferences.map(({ before = "", after = "" }) => `"${before}" is now "${after}"`);
    changes.push(createChange(name, kind, `Description changed: ${texts.join("; ")}`));
  }
  if (hasUpstreamChanged && oldTool.tool.description.does === newTool.tool.description.does)
    changes.push(
      createChange(name, "upstreamDescription", "The upstream description changed, but the tool description did not."),
    );
  return changes;
}

/** Returns the source's documentation of the tool's own operations, without lookups and includes. */
export function getUpstreamText({ tool, endpoints }: ToolSnapshot): string {
  return tool.steps
    .filter(({ match, source, include }) => !match && !source && include === undefined)
    .flatMap(({ operation }) => endpoints.filter(({ id }) => id === operation).map(formatUpstreamText))
    .sort()
    .join("\n")
    .trim();
}

function getSections({ tool }: ToolSnapshot): Record<string, string | undefined> {
  const { does, when, avoid, returns } = tool.description;
  return { does, when, avoid: avoid[0]?.text, returns };
}

/** Ignores added, removed and retyped fields, because the structural change already covers their descriptions. */
function findChangedPaths(name: string, oldTool: ToolSnapshot, newTool: ToolSnapshot): string[] {
  if (!isArgumentVisible(oldTool, name) || !isArgumentVisible(newTool, name)) return [];
  const getDescriptions = ({ tool }: ToolSnapshot): object =>
    Object.fromEntries(collectDescriptions(getOwnProperty(tool.inputSchema.properties, name) ?? {}, name));
  const paths = findDifferences(getDescriptions(oldTool), getDescriptions(newTool)).flatMap(
    ({ path, before, after }) => (path[0] === name || (before && after !== undefined) ? path : []),
  );
  const [oldArgument, newArgument] = [oldTool.arguments[name], newTool.arguments[name]];
  const isDerived =
    paths.length > 0 &&
    oldArgument?.descriptionHash === newArgument?.descriptionHash &&
    !isDeepStrictEqual(oldArgument?.schema, newArgument?.schema);
  return isDerived ? [] : paths;
}
