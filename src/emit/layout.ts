import { getOwnProperty } from "../json/values.js";
import type { Plan, PlannedSource } from "../model/plan.js";
import type { Tool } from "../model/tool.js";
import { assignUniqueNames, sanitizeFileName } from "./names.js";

/** Maps a plan's toolsets and sources to generated files. */
export interface ProjectLayout {
  toolsets: { name: string; file: string; description: string; tools: Tool[] }[];
  sources: { source: PlannedSource; directory: string }[];
}

export function planLayout(plan: Pick<Plan, "tools" | "toolsets" | "sources">): ProjectLayout {
  const toolsets = Map.groupBy(plan.tools, (tool) => tool.toolset);
  const fileNames = assignUniqueNames(toolsets.keys(), sanitizeFileName);
  const directoryNames = assignUniqueNames(
    plan.sources.map((source) => source.name),
    sanitizeFileName,
  );
  return {
    toolsets: [...toolsets].map(([name, tools]) => ({
      name,
      file: fileNames.get(name) as string,
      description: getOwnProperty(plan.toolsets, name)?.description ?? "",
      tools,
    })),
    sources: plan.sources.map((source) => ({ source, directory: directoryNames.get(source.name) as string })),
  };
}
