import { hash } from "node:crypto";
import { once } from "node:events";
import { connect as connectSocket, type Socket } from "node:net";
import pg from "pg";
import type { Json } from "../../../../json/values.js";
import type { Backend, BackendOptions } from "../../../backend.js";
import { createSqlBackend } from "../backend.js";
import { decodeFloat, decodeInteger, decodeJson } from "../cells.js";
import {
  type AccountPrivileges,
  CONNECT_TIMEOUT_MS,
  DatabaseError,
  type DatabaseErrorKind,
  type Driver,
  SERVER_TIMEOUT_MARGIN_MS,
  type Session,
  type SessionOptions,
} from "../driver.js";
import { bindLikePattern, bindParameter, joinFragments, sql } from "../fragment.js";
import { containsName } from "../query-text.js";
import { fetchRows } from "../session.js";
import { type SocketConnection, SocketSession } from "../socket-session.js";
import { canReadUnnamedColumns } from "./column-usage.js";
import { connectClient } from "./connect.js";
import { POSTGRES_INFO } from "./info.js";
import { assumeIdentity, buildChangedRowCounter, hasRowSecurity } from "./row-security.js";

type Decoder = (text: string) => Json;

/** Client properties that node-postgres sets but omits from its type declarations. */
interface ClientInternals {
  connection: { stream: Socket };
  processID: number;
  secretKey: number;
}

const decodeText: Decoder = (text) => text;
const decodeFloatText: Decoder = (text) => decodeFloat(Number(text));

/** Values of all other types, including dates and decimals, are returned as the server's text. */
const DECODERS_BY_OID: Record<number, Decoder> = {
  16: (text) => text === "t",
  17: (text) => Buffer.from(text.slice(2), "hex").toString("base64"),
  20: decodeInteger,
  21: Number,
  23: Number,
  26: Number,
  114: decodeJson,
  700: decodeFloatText,
  701: decodeFloatText,
  3802: decodeJson,
};

/** Fixes the output formats of dates, floats and bytes to match `DECODERS_BY_OID`. */
const OUTPUT_SETTINGS = ["DateStyle = ISO", "extra_float_digits = 3", "bytea_output = hex"];
/** Selects the backend PID and the element type OID of each array type. */
const SESSION_INFO_SQL = `
  SELECT pg_backend_pid(),
    (SELECT json_object_agg(typarray, CASE typtype WHEN 'd' THEN typbasetype ELSE oid END)
     FROM pg_catalog.pg_type WHERE typarray <> 0 AND typtype <> 'c' AND typdelim = ',')`;

/** Includes every role that the account is a member of, because a query can switch roles. */
const PRIVILEGES_SQL = `
  WITH roles AS (SELECT * FROM pg_catalog.pg_roles WHERE pg_has_role(session_user, oid, 'MEMBER')),
    spaces AS (SELECT oid, nspname FROM pg_catalog.pg_namespace WHERE nspname !~ '^(pg_|information_schema$)')
  SELECT json_build_object(
    'privilege', CASE
      WHEN EXISTS (SELECT FROM roles WHERE rolsuper) THEN 'is a superuser'
      WHEN EXISTS (SELECT FROM roles WHERE rolreplication OR rolname ~ '^pg_(read|write|execute)_server_')
        THEN 'can access files on the database server' END,
    'columns', ARRAY(
      SELECT json_build_array(n.nspname, root.relname, a.attname, t.typcategory IN ('S', 'U', 'A'))
      FROM pg_catalog.pg_class c
      JOIN pg_catalog.pg_class root ON root.oid = COALESCE(pg_partition_root(c.oid), c.oid)
      JOIN spaces n ON n.oid = root.relnamespace
      JOIN pg_catalog.pg_attribute a ON a.attrelid = c.oid AND a.attnum > 0 AND NOT a.attisdropped
      JOIN pg_catalog.pg_type t ON t.oid = a.atttypid
      WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f')
        AND EXISTS (SELECT FROM roles r WHERE has_column_privilege(r.oid, c.oid, a.attnum, 'SELECT'))),
    'indirect', ARRAY(
      SELECT c.relname FROM pg_catalog.pg_class c
      WHERE c.relname ~ '^pg_stat(s|istic)(_|$)' AND c.relkind IN ('r', 'v') OR c.relnamespace IN (SELECT oid FROM spaces)
        AND (c.relkind IN ('v', 'm', 'f') OR c.relkind IN ('r', 'p') AND c.oid IN (SELECT inhrelid FROM pg_catalog.pg_inherits))
      UNION SELECT p.proname FROM pg_catalog.pg_proc p
      WHERE p.proname ~ '_to_xml|^ts_(stat|rewrite)$' OR p.pronamespace IN (SELECT oid FROM spaces)
        AND p.prorettype <> 'trigger'::regtype AND (p.provolatile <> 'i' OR p.probin IS NULL)),
    'definers', ARRAY(
      SELECT json_build_array(n.nspname, p.proname)
      FROM pg_catalog.pg_proc p JOIN spaces n ON n.oid = p.pronamespace
      WHERE p.prosecdef AND p.prokind = 'f' AND p.prorettype NOT IN ('trigger'::regtype, 'event_trigger'::regtype)
        AND EXISTS (SELECT FROM roles r WHERE has_function_privilege(r.oid, p.oid, 'EXECUTE'))))`;

/** See appendix A of the PostgreSQL manual. */
const SQLSTATE_KINDS: [RegExp, DatabaseErrorKind][] = [
  [/^23505/, "unique"],
  [/^(23503|23001)/, "foreign_key"],
  [/^23502/, "not_null"],
  [/^(23|P0)/, "check"],
  [/^22/, "value"],
  [/^25006/, "read_only"],
  [/^42501/, "denied"],
  [/^57014/, "timeout"],
  [/^(40|55P03)/, "conflict"],
  [/^(08|57P)/, "lost"],
];

const PERIOD_FORMATS = { year: "YYYY", month: "YYYY-MM", day: "YYYY-MM-DD" };
/** Matches a missing prepared statement, or a cached plan whose result type was changed by a migration. */
const STALE_PLAN_SQLSTATE_PATTERN = /^(26000|0A000)$/;
const CANCEL_REQUEST_CODE = 80877102;
const statementNames = new Map<string, string>();

export const driver: Driver = {
  ...POSTGRES_INFO,
  connect: openSession,
  async runQuery(session, { text, values = [], maxRows }) {
    // DECLARE CURSOR accepts only a single query, and rejects data-modifying WITH clauses.
    await session.runStatement({ text: `DECLARE answer NO SCROLL CURSOR FOR ${text}`, values });
    return maxRows === 0 ? { columns: [], rows: [] } : session.runStatement({ text: `FETCH ${maxRows} FROM answer` });
  },
  canReadUnnamedColumns,
  currentSchemaSql: "current_schema()",
  canReferenceOuterCtes: true,
  getPrivileges: async (session) => (await fetchRows(session, PRIVILEGES_SQL))[0]?.[0] as unknown as AccountPrivileges,
  // Use SET LOCAL, because a pooler may assign the connection to another client after the transaction.
  getBeginStatements(mode, timeoutMs) {
    // A single snapshot prevents a new secret from appearing between the scan for hidden values and the query.
    const begin = mode === "read" ? "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY" : "BEGIN READ WRITE";
    const settings = [`statement_timeout = ${Math.ceil(timeoutMs + SERVER_TIMEOUT_MARGIN_MS)}`, ...OUTPUT_SETTINGS];
    return [[begin, ...settings].join("; SET LOCAL ")];
  },
  assumeIdentity,
  hasRowSecurity,
  buildChangedRowCounter,
  getColumnCaveat: async (table, { name, type }, query) =>
    type === "real" && containsName(query, "sum")
      ? `${table.id}.${name} has type real, so SUM loses precision unless it is cast to numeric first.`
      : undefined,

  // Cast to int8, so that a value outside a smaller column's range matches no row instead of raising an error.
  bindValue: ({ kind, isArray }, value) =>
    kind === "integer" && !isArray ? sql`${bindParameter(value)}::int8` : bindParameter(value),
  // `format` uses the type's output function. A cast to text may differ from the returned value.
  castToText: (expression) => sql`format('%s', ${expression})`,
  buildPatternMatch: (expression, pattern) => sql`lower(${expression}::text COLLATE "C") ~ ${bindParameter(pattern)}`,
  buildContainsAny(expression, words) {
    const patterns = words.map((word) => sql`${bindParameter(`%${word}%`)}::text`);
    return sql`lower(${expression}::text COLLATE "C") LIKE ANY (ARRAY[${joinFragments(patterns, ", ")}])`;
  },
  // PostgreSQL sums `real` values in single precision. Casting through text aggregates the displayed values.
  buildAggregate: (functionName, { kind, type }, operand) =>
    kind === "float" && type !== "double precision" && /^(SUM|AVG)$/.test(functionName)
      ? sql`${functionName}((${operand})::text::numeric)::float8`
      : undefined,
  buildTextMatch: (expression, text, isExact) =>
    sql`${expression}::text ILIKE ${bindLikePattern(text, isExact)} ESCAPE '!'`,
  formatPeriod: (expression, period) => `to_char(${expression}, '${PERIOD_FORMATS[period]}')`,
  lockingClause: " FOR UPDATE",
  conflictClause: "",
  defaultValuesClause: "DEFAULT VALUES",
  hasReturning: true,
  hasTypedResults: true,
};

export const createBackend = (options: BackendOptions): Backend => createSqlBackend(options, driver);

async function openSession({ url }: SessionOptions): Promise<Session> {
  let elementTypes: Record<number, number> = {};
  const getTypeParser = (oid: number): Decoder => {
    const elementOid = elementTypes[oid];
    return elementOid === undefined
      ? (DECODERS_BY_OID[oid] ?? decodeText)
      : createArrayDecoder(DECODERS_BY_OID[elementOid] ?? decodeText);
  };
  const client = await connectClient(url, { getTypeParser } as pg.CustomTypesConfig);
  try {
    const [[backendPid, types] = []] = (await client.query({ text: SESSION_INFO_SQL, rowMode: "array" })).rows;
    elementTypes = types;
    // A pooler reports its own process ID at startup, which differs from the backend PID.
    const isPooled = backendPid !== (client as unknown as ClientInternals).processID;
    if (!isPooled) await client.query(OUTPUT_SETTINGS.map((setting) => `SET ${setting}`).join("; "));
    return createSession(client, isPooled);
  } catch (error) {
    void client.end();
    throw new DatabaseError("unreachable", (error as Error).message);
  }
}

function getStatementName(text: string): string {
  if (!statementNames.has(text)) statementNames.set(text, hash("sha1", text));
  return statementNames.get(text) as string;
}

function createSession(client: pg.Client, isPooled: boolean): Session {
  let canCachePlans = !isPooled;
  const connection: SocketConnection = {
    socket: (client as unknown as ClientInternals).connection.stream,
    async sendStatement({ text, values, shouldCachePlan }) {
      const name = shouldCachePlan && canCachePlans ? getStatementName(text) : undefined;
      // The extended query protocol accepts only a single statement.
      const query = { text, values, name, rowMode: "array" as const, queryMode: values && "extended" };
      const result = await client.query(query).catch((error) => {
        if (name === undefined || !STALE_PLAN_SQLSTATE_PATTERN.test(error.code)) throw error;
        canCachePlans = false;
        return client.query({ ...query, name: undefined });
      });
      const { fields = [], rows = [], rowCount } = result;
      return { columns: fields.map(({ name }) => name), rows, changedRowCount: rowCount ?? undefined };
    },
    cancelStatement: () => sendCancelRequest(client),
    end: () => void client.end(),
    convertError(error) {
      const { message, code = "" } = error as pg.DatabaseError;
      if (!(error instanceof pg.DatabaseError)) return new DatabaseError("lost", message);
      // Omit `detail`, which contains the entire row, including hidden columns.
      return new DatabaseError(SQLSTATE_KINDS.find(([pattern]) => pattern.test(code))?.[1] ?? "statement", message);
    },
  };
  return new SocketSession(connection, isPooled);
}

/** Sends a protocol-level CancelRequest, which requires no authentication and works through poolers. */
async function sendCancelRequest(client: pg.Client): Promise<void> {
  const { host, port } = client;
  const { processID, secretKey } = client as unknown as ClientInternals;
  const request = Buffer.alloc(16);
  for (const [index, field] of [16, CANCEL_REQUEST_CODE, processID, secretKey].entries())
    request.writeInt32BE(field, 4 * index);
  const socket = host.startsWith("/") ? connectSocket(`${host}/.s.PGSQL.${port}`) : connectSocket(port, host);
  socket.setTimeout(CONNECT_TIMEOUT_MS, () => socket.destroy()).write(request);
  await once(socket.resume(), "close");
}

function createArrayDecoder(decodeElement: Decoder): Decoder {
  const { arrayParser } = pg.types as unknown as {
    arrayParser: { create(text: string, decodeElement: Decoder): { parse(): Json } };
  };
  return (text) => arrayParser.create(text, decodeElement).parse();
}
