import { readFileSync } from "node:fs";
import { getSharedDataPath } from "./paths.ts";

/** Public request datasets. `target` is the minimum recall among the top `k` search results. */
export const SELECTION_DATASETS = [
  { name: "TMDB", spec: "tmdb.openapi.json", cases: "tmdb.cases.jsonl", k: 5, target: 0.68 },
  { name: "Asana", spec: "asana.openapi.yaml", cases: "asana.cases.jsonl", k: 1, target: 0.82 },
  {
    name: "Calendar",
    spec: "google_calendar_v3.openapi.yaml",
    cases: "google_calendar_v3.cases.jsonl",
    k: 1,
    target: 0.84,
  },
].map((dataset) => ({
  ...dataset,
  spec: getSharedDataPath("selection", dataset.spec),
  cases: getSharedDataPath("selection", dataset.cases),
}));

/**
 * Returns the mean, over the requests in `casesFile`, of the minimum number of `tools` that cover a request's
 * operations.
 */
export function computeMeanCallCount(casesFile, tools) {
  const countCoveringTools = ([firstOperation, ...remainingOperations]) => {
    if (firstOperation === undefined) return 0;
    const matchingTools = tools.filter(({ operations }) => operations.includes(firstOperation));
    return (
      1 +
      Math.min(
        ...matchingTools.map(({ operations }) =>
          countCoveringTools(remainingOperations.filter((id) => !operations.includes(id))),
        ),
      )
    );
  };
  const cases = readFileSync(casesFile, "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  return cases.reduce((sum, { operations }) => sum + countCoveringTools(operations), 0) / cases.length;
}
