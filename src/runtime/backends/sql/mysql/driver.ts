import type { Socket } from "node:net";
import { promisify } from "node:util";
import mysql, { type Connection, type ConnectionOptions, type FieldPacket, type QueryError } from "mysql2";
import type { Json } from "../../../../json/values.js";
import type { Backend, BackendOptions } from "../../../backend.js";
import { createSqlBackend } from "../backend.js";
import { formatByteString } from "../bytes.js";
import { decodeFloat, decodeInteger } from "../cells.js";
import {
  type AccountPrivileges,
  CONNECT_TIMEOUT_MS,
  DatabaseError,
  type DatabaseErrorKind,
  type Driver,
  type QueryResult,
  SERVER_TIMEOUT_MARGIN_MS,
  type Session,
  type SessionOptions,
} from "../driver.js";
import { bindLikePattern, bindParameter, type Statement, sql } from "../fragment.js";
import type { Column } from "../schema.js";
import { fetchRows, initializeSession, runStatements } from "../session.js";
import { convertConnectError, SocketSession } from "../socket-session.js";
import { listConnectionAttempts, TLS_HINT } from "./connection-options.js";
import { MYSQL_INFO } from "./info.js";

const GEOMETRY_TYPE_PATTERN = /^(geom|point|linestring|polygon|multi(point|linestring|polygon))/;
const PERIOD_FORMATS = { year: "%Y", month: "%Y-%m", day: "%Y-%m-%d" };
const COLUMN_COUNT_MISMATCH_ERRNO = 1222;

/** If MySQL and MariaDB use different numbers for an error, the MySQL number is listed first. */
const ERRNOS_BY_KIND: [DatabaseErrorKind, number[]][] = [
  ["unique", [1062, 1586]],
  ["foreign_key", [1216, 1217, 1451, 1452]],
  ["not_null", [1048, 1364]],
  ["check", [3819, 4025, 1644]],
  ["value", [1264, 1265, 1292, 1366, 1406, 1690, 3140]],
  ["read_only", [1290, 1792]],
  ["denied", [1044, 1142, 1143, 1227, 1370]],
  ["timeout", [3024, 1969]],
  ["conflict", [1205, 1213]],
  ["lost", [1053, 1927, 4031]],
];

const nullifyDefaultSchema = (column: string): string => `NULLIF(${column}, DATABASE())`;
const READABLE_COLUMNS_SQL = `
  SELECT ${nullifyDefaultSchema("table_schema")}, table_name, column_name, data_type REGEXP 'char|text|binary|blob|json|uuid'
  FROM information_schema.columns
  WHERE privileges LIKE '%select%' AND table_schema NOT IN ('information_schema', 'performance_schema', 'sys')`;
const DEFINER_FUNCTIONS_SQL = `
  SELECT ${nullifyDefaultSchema("routine_schema")}, routine_name FROM information_schema.routines
  WHERE routine_type = 'FUNCTION' AND security_type = 'DEFINER' AND routine_schema <> 'sys'`;
const INDIRECT_OBJECTS_SQL = `
  SELECT table_name FROM information_schema.tables
  WHERE table_type = 'VIEW' AND table_schema NOT IN ('information_schema', 'mysql', 'sys')
  UNION ALL SELECT routine_name FROM information_schema.routines WHERE routine_type = 'FUNCTION' AND routine_schema <> 'sys'`;

export const driver: Driver = {
  ...MYSQL_INFO,
  connect: openSession,
  async runQuery(session, { text, values = [], maxRows }) {
    // Only a single query is valid both as a subquery and standalone. This wrapper is prepared but never executed.
    await session
      .runStatement({ text: `SELECT 1 FROM DUAL WHERE FALSE AND EXISTS (\n${text}\n)`, values: [], maxRows: 0 })
      .catch((error) => {
        // Inside EXISTS, `*` counts as one column, which breaks a UNION. That error occurs only after parsing.
        if (error.errno !== COLUMN_COUNT_MISMATCH_ERRNO) throw error;
      });
    return session.runStatement({ text, values, maxRows });
  },
  currentSchemaSql: "DATABASE()",
  canReferenceOuterCtes: false,
  async getPrivileges(session) {
    const isSuperuser = (await fetchRows(session, "SHOW GRANTS")).some(([grant]) =>
      /^GRANT .*\b(ALL PRIVILEGES|SUPER|FILE|PROCESS)\b.* ON \*\.\* /.test(String(grant)),
    );
    return {
      privilege: isSuperuser ? "has global privileges (SUPER, FILE or PROCESS)" : undefined,
      columns: await fetchRows(session, READABLE_COLUMNS_SQL),
      definers: await fetchRows(session, DEFINER_FUNCTIONS_SQL),
      indirect: [...(await fetchRows(session, INDIRECT_OBJECTS_SQL)).map(String), "column_statistics"],
    } as AccountPrivileges;
  },
  getBeginStatements: (mode) => (mode === "write" ? ["START TRANSACTION READ WRITE"] : []),

  bindValue({ kind, type }, value) {
    // MySQL compares text with numbers as doubles, which loses precision for large integers. Without the inner cast,
    // MySQL treats the parameter as signed and truncates values above 2^63.
    if (kind === "integer" || kind === "boolean")
      return sql`CAST(CAST(${bindParameter(value)} AS CHAR) AS ${String(value).startsWith("-") ? "SIGNED" : "UNSIGNED"})`;
    if (kind === "decimal") return sql`CAST(${bindParameter(value)} AS DECIMAL(65, ${getDecimalScale(String(value))}))`;
    return GEOMETRY_TYPE_PATTERN.test(type) ? sql`ST_GeomFromText(${bindParameter(value)})` : bindParameter(value);
  },
  formatSelectExpression: ({ type }, name) =>
    GEOMETRY_TYPE_PATTERN.test(type) ? `ST_AsText(${name})` : type.startsWith("bit") ? `${name} + 0` : name,
  // MySQL widens a FLOAT to DOUBLE for comparison, so a stored 0.1 would not equal 0.1.
  normalizeOperand: (column, expression) =>
    isSinglePrecision(column) ? sql`CAST(${expression} AS FLOAT)` : expression,
  // ENUM and SET sort by ordinal but compare as text.
  isSeekable: (column) => !isSinglePrecision(column) && !/^(enum|set)\b/.test(column.type),
  castToText: (expression) => sql`CAST(${expression} AS CHAR)`,
  buildPatternMatch: (expression, pattern) => sql`LOWER(CAST(${expression} AS CHAR)) REGEXP ${bindParameter(pattern)}`,
  buildTextMatch: (expression, text, isExact) =>
    sql`LOWER(CAST(${expression} AS CHAR)) LIKE LOWER(${bindLikePattern(text, isExact)}) ESCAPE '!'`,
  formatPeriod: (expression, period) => `DATE_FORMAT(${expression}, '${PERIOD_FORMATS[period]}')`,
  lockingClause: " FOR UPDATE",
  conflictClause: "",
  defaultValuesClause: "() VALUES ()",
  hasReturning: false,
  hasTypedResults: false,
};

export const createBackend = (options: BackendOptions): Backend => createSqlBackend(options, driver);

function isSinglePrecision({ type }: Column): boolean {
  return type.startsWith("float");
}

function getDecimalScale(numberText: string): string {
  const [, fraction = "", exponent = "0"] = /(?:\.(\d+))?(?:e([+-]?\d+))?$/i.exec(numberText) ?? [];
  return String(Math.min(Math.max(fraction.length - Number(exponent), 0), 30));
}

/** Falls back to an unencrypted connection only if the server does not support TLS. */
async function connectWithFallback(url: string): Promise<Connection> {
  const [preferredOptions, fallbackOptions] = listConnectionAttempts(url);
  return openConnection(preferredOptions as ConnectionOptions).catch((error) => {
    if (!fallbackOptions || error.code !== "HANDSHAKE_NO_SSL_SUPPORT") throw error;
    return openConnection(fallbackOptions);
  });
}

function isTransient({ code = "" }: NodeJS.ErrnoException): boolean {
  return /^(PROTOCOL_CONNECTION_LOST|ER_(CON_COUNT_ERROR|TOO_MANY_USER_CONNECTIONS|SERVER_SHUTDOWN))$/.test(code);
}

async function openConnection(options: ConnectionOptions): Promise<Connection> {
  const connection = mysql.createConnection({
    ...options,
    connectTimeout: CONNECT_TIMEOUT_MS,
    charset: "utf8mb4",
    rowsAsArray: true,
    dateStrings: true,
    jsonStrings: true,
    supportBigNumbers: true,
    bigNumberStrings: true,
    // The server's prepared statement limit is shared by all clients.
    maxPreparedStatements: 50,
    flags: ["-LOCAL_FILES"],
  });
  // `SocketSession` detects a broken connection through the socket's close event.
  connection.on("error", () => {});
  await promisify(connection.connect.bind(connection))().catch((error) => {
    connection.destroy();
    const isTlsRequired = /^(PUBLIC_KEY_RETRIEVAL_NOT_ALLOWED|ER_SECURE_TRANSPORT_REQUIRED)$/.test(error.code);
    throw isTlsRequired ? new Error(`The server accepts credentials only over TLS. ${TLS_HINT}`) : error;
  });
  return connection;
}

async function openSession({ url, timeoutMs }: SessionOptions): Promise<Session> {
  const connection = await connectWithFallback(url).catch((error) =>
    Promise.reject(convertConnectError(error, isTransient)),
  );
  const session = new SocketSession({
    socket: (connection as unknown as { stream: Socket }).stream,
    sendStatement: (statement) => sendStatement(connection, statement),
    async cancelStatement() {
      const killConnection = await connectWithFallback(url);
      await sendStatement(killConnection, { text: `KILL ${connection.threadId}` }).finally(() => killConnection.end());
    },
    end: () => connection.end(),
    convertError(error) {
      const { message, errno = 0, fatal: isFatal } = error as QueryError;
      const kind = ERRNOS_BY_KIND.find(([, errnos]) => errnos.includes(errno))?.[0] ?? (isFatal ? "lost" : "statement");
      // Remove the duplicate value from `message`, because it may come from a hidden column.
      return new DatabaseError(kind, kind === "unique" ? message.replace(/ '.*'(?= for key)/s, "") : message, errno);
    },
  });
  const serverTimeoutMs = Math.ceil(timeoutMs + SERVER_TIMEOUT_MARGIN_MS);
  await initializeSession(session, async () => {
    const isMariaDb = /mariadb/i.test(String(await fetchRows(session, "SELECT VERSION()")));
    await runStatements(session, [
      // Without strict mode, MySQL silently truncates out-of-range values.
      `SET sql_mode = CONCAT_WS(',', NULLIF(@@sql_mode, ''), 'STRICT_ALL_TABLES'), autocommit = 1,
        ${isMariaDb ? `max_statement_time = ${serverTimeoutMs / 1000}` : `max_execution_time = ${serverTimeoutMs}`}`,
      "SET SESSION TRANSACTION READ ONLY",
    ]);
  });
  return session;
}

/** With `maxRows: 0`, the statement is only prepared. */
function sendStatement(connection: Connection, { text, values, maxRows = Infinity }: Statement): Promise<QueryResult> {
  return new Promise((resolve, reject) => {
    let fields: FieldPacket[] = [];
    const rows: Json[][] = [];
    const resolveResult = (extraFields: Partial<QueryResult>): void =>
      resolve({ columns: fields.map(({ name }) => name), rows, ...extraFields });
    if (maxRows === 0) {
      connection.prepare(text, (error, preparedStatement) => {
        if (error) return reject(error);
        fields = (preparedStatement as unknown as { columns: FieldPacket[] }).columns;
        resolveResult({});
      });
      return;
    }
    let writeResult: Partial<QueryResult> = {};
    (values ? connection.execute(text, values) : connection.query(text))
      .on("error", reject)
      .on("fields", (fieldPackets) => {
        fields = (fieldPackets ?? []) as unknown as FieldPacket[];
      })
      .on("result", (row) => {
        if (!Array.isArray(row)) {
          const { insertId, affectedRows } = row as unknown as mysql.ResultSetHeader;
          writeResult = { insertId: String(insertId), changedRowCount: affectedRows };
        } else if (rows.length >= maxRows) resolveResult({ hasMore: true });
        else rows.push(row.map((cell, index) => decodeCell(cell, fields[index])));
      })
      .on("end", () => resolveResult(writeResult));
  });
}

function decodeCell(cell: unknown, field: FieldPacket | undefined): Json {
  const type = field?.columnType;
  if (cell === null) return null;
  if (Buffer.isBuffer(cell)) {
    if (type === mysql.Types.BIT) return decodeInteger(BigInt(`0x0${cell.toString("hex")}`));
    const isByteString = type === mysql.Types.VAR_STRING || type === mysql.Types.STRING;
    return isByteString ? formatByteString(cell, type === mysql.Types.STRING) : cell.toString("base64");
  }
  if (type === mysql.Types.LONGLONG) return decodeInteger(String(cell));
  if (type === mysql.Types.FLOAT) return shortenFloat32(cell as number);
  return typeof cell === "number" ? decodeFloat(cell) : (cell as Json);
}

/** Returns the shortest decimal that rounds to the same single-precision `value`. */
function shortenFloat32(value: number): number {
  for (let digitCount = 1; digitCount < 9; digitCount++) {
    const candidate = Number(value.toPrecision(digitCount));
    if (Math.fround(candidate) === value) return candidate;
  }
  return value;
}
