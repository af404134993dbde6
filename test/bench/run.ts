import { cpus } from "node:os";

/** Each module exports `runBenchmark()`, which prints its results. */
const SECTIONS = {
  generation: "./generation.ts",
  scale: "./scale.ts",
  start: "./start.ts",
  calls: "./calls.ts",
  http: "./http.ts",
  curation: "./curation.ts",
  regeneration: "./regeneration.ts",
  review: "./review.ts",
  cli: "./cli.ts",
  sql: "./sql.ts",
  "sql-generation": "./sql-generation.ts",
};

const selectedSections = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(SECTIONS);
const unknownSection = selectedSections.find((name) => !Object.hasOwn(SECTIONS, name));
if (unknownSection) {
  console.error(`Unknown section "${unknownSection}": expected one of ${Object.keys(SECTIONS).join(", ")}.`);
  process.exit(2);
}

console.log(`Node ${process.version} on ${cpus().length} x ${cpus()[0].model}`);
for (const name of selectedSections) await (await import(SECTIONS[name])).runBenchmark();
