import { DatabaseSync } from "node:sqlite";
import type { Json } from "../../../../json/values.js";
import { BASE64_PREFIX } from "../bytes.js";
import { decodeFloat, decodeInteger } from "../cells.js";
import { type DatabaseErrorKind, MAX_RESULT_BYTES } from "../driver.js";
import { serveEngine } from "../engine-host.js";
import type { Statement } from "../fragment.js";
import type { EngineResponse } from "../process-session.js";
import { createAuthorizer } from "./authorizer.js";

/** Keyed by extended or primary result code: https://sqlite.org/rescode.html */
const ERROR_KINDS_BY_CODE: Record<number, DatabaseErrorKind> = {
  1555: "unique",
  2067: "unique",
  2579: "unique",
  787: "foreign_key",
  1299: "not_null",
  3091: "value",
  20: "value",
  19: "check",
  8: "read_only",
  23: "denied",
  5: "conflict",
  6: "conflict",
  7: "too_large",
  18: "too_large",
  11: "unreachable",
  14: "unreachable",
  26: "unreachable",
};
/** Limits the size of a single value, because Node's SQLite build has no heap limit. */
const MAX_VALUE_BYTES = 256 * 1024 * 1024;

const [file = "", mode] = process.argv.slice(2);
let database: DatabaseSync | undefined;

serveEngine((statement) => {
  try {
    database ??= openDatabase();
    database.setAuthorizer(statement.hiddenObjects ? createAuthorizer(statement.hiddenObjects) : null);
    return runStatement(database, statement);
  } catch (error) {
    const { errcode = 0, message } = error as Error & { errcode?: number };
    const errorKind =
      ERROR_KINDS_BY_CODE[errcode] ?? ERROR_KINDS_BY_CODE[errcode & 0xff] ?? (database ? "statement" : "unreachable");
    return { errorKind, message };
  }
});

function openDatabase(): DatabaseSync {
  const connection = new DatabaseSync(file, {
    readOnly: mode === "read",
    readBigInts: true,
    returnArrays: true,
    // Existing views and triggers may contain double-quoted string literals, which SQLite accepts by default.
    enableDoubleQuotedStringLiterals: true,
    limits: { length: MAX_VALUE_BYTES },
  });
  // SQLite parses the REGEXP operator but requires the application to define the function.
  const patterns = new Map<string, RegExp>();
  const compilePattern = (source: string): RegExp => {
    if (!patterns.has(source)) patterns.set(source, new RegExp(source));
    return patterns.get(source) as RegExp;
  };
  connection.function("regexp", { deterministic: true, useBigIntArguments: true }, (pattern, text) =>
    pattern === null || text === null ? null : BigInt(compilePattern(String(pattern)).test(String(text))),
  );
  return connection;
}

/** With `maxRows: 0`, the statement is only prepared. */
function runStatement(connection: DatabaseSync, { text, values = [], maxRows = Infinity }: Statement): EngineResponse {
  const preparedStatement = connection.prepare(text);
  const columns = preparedStatement.columns().map(({ name }) => name);
  // Prefix blobs in columns that declare another type, so that their base64 is not mistaken for text.
  const prefixes = preparedStatement.columns().map(({ type }) => (!type || /blob/i.test(type) ? "" : BASE64_PREFIX));
  const rows: Json[][] = [];
  if (maxRows === 0) return { columns, rows };
  if (columns.length === 0) return { columns, rows, changedRowCount: Number(preparedStatement.run(...values).changes) };
  let byteCount = 0;
  for (const row of preparedStatement.iterate(...values) as Iterable<unknown> as Iterable<unknown[]>) {
    if (rows.length >= maxRows) return { columns, rows, hasMore: true };
    for (const cell of row) byteCount += (cell as { length?: number } | null)?.length ?? 8;
    if (byteCount > MAX_RESULT_BYTES)
      return { errorKind: "too_large", message: `The result exceeds ${MAX_RESULT_BYTES} bytes.` };
    rows.push(row.map((cell, index) => decodeCell(cell, prefixes[index])));
  }
  return { columns, rows };
}

function decodeCell(cell: unknown, blobPrefix = ""): Json {
  if (typeof cell === "bigint") return decodeInteger(cell);
  if (typeof cell === "number") return decodeFloat(cell);
  return cell instanceof Uint8Array ? blobPrefix + Buffer.from(cell).toString("base64") : (cell as Json);
}
