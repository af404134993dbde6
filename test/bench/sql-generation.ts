import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import path from "node:path";
import { CLI_PATH } from "../support/paths.ts";
import { runNode, WORKSPACE_DIRECTORY } from "./workspace.ts";

/** Dialect-independent code dominates the time, so only one dialect is measured at several sizes. */
const TABLE_COUNTS = { postgres: [500, 2000], mysql: [500], sqlite: [500] };

export function runBenchmark() {
  for (const [dialect, tableCounts] of Object.entries(TABLE_COUNTS)) {
    console.log(`\n${dialect}: schema file to runnable server`);
    for (const tableCount of tableCounts) {
      const directory = path.join(WORKSPACE_DIRECTORY, "wide");
      mkdirSync(directory);
      writeFileSync(path.join(directory, "wide.sql"), createWideSchema(tableCount));
      const startTime = performance.now();
      runNode(
        CLI_PATH,
        "generate",
        path.join(directory, "wide.sql"),
        "--dialect",
        dialect,
        "-o",
        path.join(directory, "server"),
      );
      const elapsedMs = performance.now() - startTime;
      console.log(
        `  ${String(tableCount).padStart(5)} tables ${(elapsedMs / 1000).toFixed(1).padStart(6)} s ${(elapsedMs / tableCount).toFixed(1).padStart(6)} ms per table`,
      );
      rmSync(directory, { recursive: true });
    }
  }
}

/** Each table references the first table, like a tenant table, and one earlier table. */
function createWideSchema(tableCount) {
  const tables = Array.from({ length: tableCount }, (_, index) => {
    const foreignKeys = `, FOREIGN KEY (tenant_id) REFERENCES part0_records (id), FOREIGN KEY (source_id) REFERENCES part${index >> 1}_records (id)`;
    const columns =
      "id integer PRIMARY KEY, tenant_id integer, source_id integer, name varchar(80) NOT NULL, status varchar(10), amount decimal(10, 2), placed_on date, note text";
    return `CREATE TABLE part${index}_records (${columns}${index > 0 ? foreignKeys : ""});\n`;
  });
  return tables.join("");
}
