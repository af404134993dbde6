import { readFileSync } from "node:fs";
import path from "node:path";
import { startPostgres } from "../live/postgres.ts";
import { CLI_PATH } from "../support/paths.ts";
import { readCpuMicroseconds } from "./calls.ts";
import { measureInterleaved, printComparison } from "./measurement.ts";
import { openSession } from "./session.ts";
import { installPackage, runNode, WORKSPACE_DIRECTORY } from "./workspace.ts";

const ROW_COUNT = 1_000_000;
const START_ROUND_COUNT = 7;
const CALL_ROUND_COUNT = 3;
/** V8 keeps optimizing for several thousand calls, so both the first and the last batch are reported. */
const BATCH_COUNT = 3;
const CALLS_PER_BATCH = 2000;
const PAGE_SIZE = 50;
const TIMED_PAGE_COUNT = 200;

const SHOP_SCHEMA = `
  CREATE TABLE customers (id serial PRIMARY KEY, name text NOT NULL, city text);
  CREATE TABLE orders (id serial PRIMARY KEY, customer_id int NOT NULL REFERENCES customers, placed_at timestamp NOT NULL, total numeric(10, 2), note text);
  INSERT INTO customers SELECT n, 'Customer ' || n, 'City ' || n % 50 FROM generate_series(1, 1000) n;
  INSERT INTO orders SELECT n, 1 + n % 1000, timestamp '2020-01-01' + (n::bigint * 7919 % 500000) * interval '1 minute', n % 9973 / 10.0, 'Note ' || n
    FROM generate_series(1, ${ROW_COUNT}) n;
  CREATE INDEX ON orders (placed_at, id);
  ANALYZE;`;

export async function runBenchmark() {
  const postgres = await startPostgres();
  try {
    const contenders = createContenders(postgres.createDatabase("shop", SHOP_SCHEMA));
    await measureStart(contenders);
    await measureRowByKey(contenders);
    const pagingSessions = await Promise.all(
      ["id", "placed_at"].map((sortColumn) => paginateToLastPage(contenders[0], sortColumn)),
    );
    for (const pagingSession of pagingSessions) await measurePaging(pagingSession);
  } finally {
    await postgres.stop();
  }
}

/** Both servers use the account from grants.sql, so that mcpgen's startup privilege check runs completely. */
function createContenders(database) {
  const directory = path.join(WORKSPACE_DIRECTORY, "shop");
  runNode(CLI_PATH, "generate", database.url, "-o", directory);
  database.run(readFileSync(path.join(directory, "grants.sql")));
  const url = database.activateAccount("shop_mcp");
  const peerExecutable = path.join(installPackage("@bytebase/dbhub@2.1.0"), ".bin/dbhub");
  return [
    {
      name: "mcpgen",
      server: { args: [path.join(directory, "dist/server.js")], env: { SHOP_DATABASE_URL: url } },
      createLookupParams: (id) => ({ name: "get_order", arguments: { id } }),
    },
    {
      name: "dbhub",
      server: { args: [peerExecutable, "--transport", "stdio", "--dsn", url] },
      createLookupParams: (id) => ({
        name: "execute_sql",
        arguments: { sql: `SELECT * FROM orders WHERE id = ${id}` },
      }),
    },
  ];
}

async function measureStart(contenders) {
  const rows = await measureInterleaved(contenders, START_ROUND_COUNT, async ({ server }) => {
    const { startMs, close } = await openSession(server);
    await close();
    return { startMs };
  });
  printComparison("PostgreSQL: start to tools/list, connected (ms)", rows, "startMs", 2.5);
}

async function measureRowByKey(contenders) {
  const rows = await measureInterleaved(contenders, CALL_ROUND_COUNT, async ({ name, server, createLookupParams }) => {
    const { pid, request, close } = await openSession(server);
    const latencies = [];
    const cpuBefore = readCpuMicroseconds(pid);
    for (let callIndex = 0; latencies.length < BATCH_COUNT;) {
      const startTime = performance.now();
      for (const batchEnd = callIndex + CALLS_PER_BATCH; callIndex < batchEnd; callIndex++) {
        const id = 1 + ((callIndex * 104_729) % ROW_COUNT);
        const { content } = await request("tools/call", createLookupParams(id));
        if (!content[0].text.includes(`Note ${id}`)) throw new Error(`${name} did not return order ${id}.`);
      }
      latencies.push(((performance.now() - startTime) * 1000) / CALLS_PER_BATCH);
    }
    const cpuPerCall = (readCpuMicroseconds(pid) - cpuBefore) / (BATCH_COUNT * CALLS_PER_BATCH);
    await close();
    return { first: latencies[0], last: latencies.at(-1), cpu: cpuPerCall };
  });
  const [title, totalCallCount] = ["PostgreSQL: a row by key", BATCH_COUNT * CALLS_PER_BATCH];
  printComparison(`${title}, request to response, first ${CALLS_PER_BATCH} calls (µs)`, rows, "first", 1.5);
  printComparison(
    `${title}, request to response, last ${CALLS_PER_BATCH} of ${totalCallCount} calls (µs)`,
    rows,
    "last",
    1.5,
  );
  printComparison(`${title}, the server's CPU per call over all ${totalCallCount} (µs)`, rows, "cpu");
}

async function paginateToLastPage({ server }, sortColumn) {
  const { request, close } = await openSession(server);
  const fetchPage = async (cursor, fields) =>
    (
      await request("tools/call", {
        name: "search_orders",
        arguments: { sort: sortColumn, limit: PAGE_SIZE, cursor, fields },
      })
    ).structuredContent;
  let [lastCursor, rowCount] = [undefined, 0];
  for (;;) {
    const { items, next_cursor: nextCursor } = await fetchPage(lastCursor, ["id"]);
    rowCount += items.length;
    if (!nextCursor) break;
    lastCursor = nextCursor;
  }
  if (rowCount !== ROW_COUNT)
    throw new Error(`Paging by ${sortColumn} returned ${rowCount} rows, expected ${ROW_COUNT}.`);
  return { sortColumn, fetchPage, lastCursor, close };
}

async function measurePaging({ sortColumn, fetchPage, lastCursor, close }) {
  const [firstPage, lastPage] = await measureInterleaved(
    [{ name: "first" }, { name: "last", cursor: lastCursor }],
    TIMED_PAGE_COUNT,
    async ({ cursor }) => {
      const startTime = performance.now();
      await fetchPage(cursor);
      return { ms: performance.now() - startTime };
    },
  );
  await close();
  console.log(`\nPostgreSQL: a page of ${PAGE_SIZE} in ${ROW_COUNT.toLocaleString("en")} rows, by ${sortColumn}`);
  console.log(
    `  first ${firstPage.ms.toFixed(2)} ms, last ${lastPage.ms.toFixed(2)} ms: ${(lastPage.ms / firstPage.ms).toFixed(2)}x`,
  );
}
