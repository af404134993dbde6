import type { RegisteredTool } from "../../runtime/index.js";
import { formatSuggestion } from "../../text/suggestion.js";
import type { Logger } from "../logger.js";
import { openProjectService } from "../serve/project-service.js";
import { getReportedOperations } from "../tools/tool-report.js";
import { type EvaluationCase, readEvaluationCases } from "./cases.js";

const MAX_SEARCH_RESULTS = 5;

export interface EvaluationReport {
  cases: number;
  /** The mean fraction of each case's expected names that the top-ranked tool covers. */
  recallAt1: number;
  recallAt5: number;
  /** Tools with many operations inflate recall. This value makes that visible. */
  operationsPerTool: number;
  misses: FailedCase[];
}

interface FailedCase {
  line: number;
  request: string;
  missing: string[];
  found: string[];
  /** One message for each name in `missing` that does not exist in the server. */
  notes: string[];
}

export async function evaluateProject(directory: string, casesFile: string, logger: Logger): Promise<EvaluationReport> {
  const cases = readEvaluationCases(casesFile);
  // Enables every tool, regardless of the server settings. "," parses as an empty toolset filter.
  Object.assign(process.env, { MCP_ACCESS: "all", MCP_TOOLSETS: ",", MCP_APPROVED_ONLY: "false" });
  const { service } = await openProjectService(directory, logger);
  const toolSearch = await service.toolSearch();
  const tools = service.registry.permittedTools;
  const availableNames = { operations: collectNames(tools, "operations"), tools: collectNames(tools, "tools") };
  const results = cases.map(({ line, request, kind, expectedNames }) => {
    const foundTools = toolSearch.findTools(request, MAX_SEARCH_RESULTS);
    const missingNames = expectedNames.difference(collectNames(foundTools, kind));
    const notes = [...missingNames.difference(availableNames[kind])].map(
      (name) => `${name} is not among the server's ${kind}.${formatSuggestion(name, availableNames[kind])}`,
    );
    return {
      recallAt1: 1 - expectedNames.difference(collectNames(foundTools.slice(0, 1), kind)).size / expectedNames.size,
      recallAt5: 1 - missingNames.size / expectedNames.size,
      operationCounts: foundTools.map((tool) => getReportedOperations(tool).length),
      miss: { line, request, missing: [...missingNames], found: foundTools.map(({ name }) => name), notes },
    };
  });
  return {
    cases: cases.length,
    recallAt1: computeMean(results.map(({ recallAt1 }) => recallAt1)),
    recallAt5: computeMean(results.map(({ recallAt5 }) => recallAt5)),
    operationsPerTool: computeMean(results.flatMap(({ operationCounts }) => operationCounts)),
    misses: results.flatMap(({ miss }) => (miss.missing.length > 0 ? miss : [])),
  };
}

function collectNames(tools: RegisteredTool[], kind: EvaluationCase["kind"]): Set<string> {
  return new Set(tools.flatMap((tool) => (kind === "tools" ? tool.name : getReportedOperations(tool))));
}

function computeMean(values: number[]): number {
  return values.reduce((sum, value) => sum + value, 0) / (values.length || 1);
}
