import { writeFileSync } from "node:fs";
import path from "node:path";

const MIN_REACHABLE_RATIO = 0.995;
/** Each list is written to a TSV file with one line per entry. */
const REPORT_LIST_NAMES = ["failures", "skipped", "rejected", "unsent", "unjudged", "doubts"];

/** Prints the metrics and writes the lists to `directory`. Returns whether the targets are met. */
export function writeReport(results, directory) {
  const sumMetric = (key) =>
    results.reduce((total, result) => total + Number(result[key]?.length ?? result[key] ?? 0), 0);
  const formatShare = (key) => `${sumMetric(key)} (${((100 * sumMetric(key)) / sumMetric("operations")).toFixed(2)}%)`;
  const failedResults = results.filter(({ failures }) => failures.length > 0);
  const suspectEffects = results.flatMap((result) => result.doubts ?? []);
  const suspectReads = suspectEffects.filter(({ effect }) => effect === "read");

  const metrics = {
    Specs: results.length,
    "  with no operation": results.filter(({ operations }) => operations === 0).length,
    "  failed": failedResults.length,
    "  diffed and regenerated": sumMetric("isRegenerated"),
    "  type-checked": sumMetric("isTypeChecked"),
    "  CPU seconds, without child processes": Math.round(sumMetric("cpuSeconds")),

    Operations: sumMetric("operations"),
    "  reachable": formatShare("reachable"),
    "  skipped with a reason": formatShare("skipped"),
    ...(results.some(({ accepted: acceptedCount }) => acceptedCount !== undefined) && {
      "  requests accepted": formatShare("accepted"),
      "    at the first try": formatShare("atFirstTry"),
      "  a request rejected": formatShare("rejected"),
      "  no request sent": formatShare("unsent"),
      "  could not be validated": formatShare("unjudged"),
    }),
    "  effect read, with a write verb": suspectReads.length,
    "  other effect, with a read verb": suspectEffects.length - suspectReads.length,
  };
  for (const [label, value] of Object.entries(metrics)) console.log(`${label.padEnd(42)}${value}`);
  for (const listName of REPORT_LIST_NAMES) {
    const rows = results.flatMap(({ name, [listName]: entries = [] }) =>
      entries.map((entry) => [name, ...(typeof entry === "string" ? [entry] : Object.values(entry))]),
    );
    const lines = rows.map((row) => `${row.map((cell) => `${cell}`.replace(/\s+/g, " ")).join("\t")}\n`);
    writeFileSync(path.join(directory, `${listName}.tsv`), lines.join(""));
  }
  console.log(`\nIn ${directory}: ${REPORT_LIST_NAMES.map((listName) => `${listName}.tsv`).join(", ")}`);
  return failedResults.length === 0 && sumMetric("reachable") >= MIN_REACHABLE_RATIO * sumMetric("operations");
}
