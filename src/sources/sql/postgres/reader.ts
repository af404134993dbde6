import { deduplicate, omitIfEmpty, omitUndefined } from "../../../json/values.js";
import type { Diagnostic } from "../../../model/diagnostic.js";
import {
  type ForeignKey,
  fetchRows,
  ProcessSession,
  type QualifiedName,
  runStatements,
  type Session,
  type ValueKind,
} from "../../../runtime/backends/sql/index.js";
import { driver } from "../../../runtime/backends/sql/postgres/driver.js";
import {
  createDatabaseHandle,
  type DatabaseHandle,
  formatObjectId,
  INTROSPECTION_TIMEOUT_MS,
  type IntrospectedColumn,
  type IntrospectedTable,
  type Introspection,
  type StoredFunction,
} from "../schema.js";
import type { SqlScript } from "../script/files.js";
import { createSkippedStatementDiagnostic, splitStatements } from "../script/statements.js";
import { listFunctionReferences, listReferencedNames } from "../script/tokens.js";
import { FUNCTIONS_QUERY, TABLES_QUERY, TYPES_QUERY } from "./catalog-queries.js";
import { replayWithStubs, unwrapUnknownClause } from "./stubs.js";
import { POSTGRES_SYNTAX } from "./syntax.js";

interface TypeRow {
  oid: string;
  name: string;
  category: string;
  base?: string;
  element?: string;
  modifier: number;
  isRequired: boolean;
  default?: string;
  labels: string[];
}

interface AttributeRow {
  name: string;
  typeOid: string;
  type: string;
  modifier?: number;
  isRequired?: boolean;
  expression?: string;
  identity?: string;
  generated?: string;
  comment?: string;
}

interface TableRow extends Required<QualifiedName> {
  oid: string;
  /** OID of the parent table, if this table is a partition. */
  parent?: string;
  comment?: string;
  query?: string;
  columns: AttributeRow[];
  indexes: { columns: string[]; isPrimary: boolean; isUnique: boolean }[];
  foreignKeys: (Omit<ForeignKey, "table"> & { parent: QualifiedName })[];
  checks: string[];
}

interface FunctionRow extends Required<QualifiedName> {
  comment?: string;
  parameters: AttributeRow[];
  results: string[];
  body?: string;
}

const VALUE_KINDS_BY_TYPE: Record<string, ValueKind> = {
  int2: "integer",
  int4: "integer",
  int8: "integer",
  numeric: "decimal",
  float4: "float",
  float8: "float",
  bool: "boolean",
  uuid: "uuid",
  date: "date",
  time: "time",
  timetz: "time",
  timestamp: "datetime",
  timestamptz: "instant",
  json: "json",
  jsonb: "json",
  bytea: "binary",
};

/** DML, privilege, transaction and server configuration statements do not affect the schema. */
const IGNORED_STATEMENT_PATTERN = new RegExp(
  [
    "^(INSERT|UPDATE|DELETE|MERGE|TRUNCATE|COPY|SELECT|WITH|CALL|GRANT|REVOKE|BEGIN|START|COMMIT|END|ROLLBACK|SAVEPOINT|RELEASE|LOCK|VACUUM|ANALYZE|REINDEX|CLUSTER|REFRESH|LOAD|NOTIFY|SECURITY) ",
    "^SET (?!(LOCAL |SESSION )?(SEARCH_PATH|SCHEMA) )",
    "^(CREATE( OR REPLACE)?|ALTER|DROP|COMMENT ON) (DATABASE|SYSTEM|TABLESPACE|ROLE|USER|GROUP|POLICY|PUBLICATION|SUBSCRIPTION|(EVENT |CONSTRAINT )?TRIGGER|DEFAULT PRIVILEGES) ",
    "^COMMENT ON EXTENSION ",
    "^ALTER .*\\b(EN|DIS)ABLE (\\w+ )?TRIGGER ",
  ].join("|"),
);
const EXTENSION_PATTERN = /\bcreate\s+extension\s+(?:if\s+not\s+exists\s+)?"?([\w-]+)/gi;
const ALTER_OWNER_PATTERN = /^ALTER\b[^;]*\bOWNER\s+TO\s+\S+$/i;
/** The embedded engine would block on COPY with PROGRAM, STDIN or STDOUT. */
const COPY_BLOCK_PATTERN = /^DO\b(?=.*\bCOPY\b).*\b(PROGRAM|STDIN|STDOUT)\b/is;

export async function openDatabase(url: string): Promise<DatabaseHandle> {
  const session = await driver.connect({ url, timeoutMs: INTROSPECTION_TIMEOUT_MS });
  return createDatabaseHandle(session, () => introspectDatabase(session, []));
}

export async function openScripts(scripts: SqlScript[]): Promise<DatabaseHandle> {
  const extensions = scripts
    .flatMap(({ text }) => [...text.matchAll(EXTENSION_PATTERN)])
    .map(([, name = ""]) => name.toLowerCase());
  const session = new ProcessSession("pglite-process.cjs", deduplicate(extensions));
  return createDatabaseHandle(session, async () => introspectDatabase(session, await loadScripts(session, scripts)));
}

async function loadScripts(session: Session, scripts: SqlScript[]): Promise<Diagnostic[]> {
  const diagnostics: Diagnostic[] = [];
  await session.runStatement({ text: "SET check_function_bodies = off" });
  for (const script of scripts) {
    await session.runStatement({ text: "RESET search_path" });
    for (const statement of splitStatements(script, POSTGRES_SYNTAX, diagnostics)) {
      if (IGNORED_STATEMENT_PATTERN.test(statement.leadingKeywords) || ALTER_OWNER_PATTERN.test(statement.text))
        continue;
      if (COPY_BLOCK_PATTERN.test(statement.text)) {
        const cause = "DO blocks that COPY with PROGRAM, STDIN or STDOUT are unsupported";
        diagnostics.push(createSkippedStatementDiagnostic(statement, cause));
        continue;
      }
      // SET LOCAL has no effect outside a transaction.
      const text = statement.text.replace(/^SET\s+LOCAL\b/i, "SET");
      diagnostics.push(...(await replayWithStubs(session, { ...statement, text })));
    }
  }
  return diagnostics;
}

async function introspectDatabase(session: Session, diagnostics: Diagnostic[]): Promise<Introspection> {
  const queryRows = async <Row>(query: string): Promise<Row[]> => {
    const rows = await fetchRows(session, `SELECT jsonb_strip_nulls(to_jsonb(found))::text FROM (${query}) found`);
    return rows.map(([text]) => JSON.parse(text as string));
  };
  // search_path determines whether type names and defaults are schema-qualified.
  await runStatements(session, ["BEGIN READ ONLY", "SET LOCAL search_path = public", "SET LOCAL jit = off"]);
  const types = new Map((await queryRows<TypeRow>(TYPES_QUERY)).map((type) => [type.oid, type]));
  const tables = await queryRows<TableRow>(TABLES_QUERY);
  const functions = await queryRows<FunctionRow>(FUNCTIONS_QUERY);
  await session.runStatement({ text: "ROLLBACK" });

  const tablesByParent = Map.groupBy(tables, ({ parent }) => parent);
  const listPartitions = ({ oid }: TableRow): TableRow[] =>
    (tablesByParent.get(oid) ?? []).flatMap((child) => [child, ...listPartitions(child)]);
  return {
    tables: (tablesByParent.get(undefined) ?? []).map((table) => convertToTable(table, listPartitions(table), types)),
    functions: functions.map((row) => convertToFunction(row, types)),
    diagnostics,
    getResultColumns: async ({ text, values }) =>
      (await session.runStatement({ text: `SELECT * FROM (\n${text}\n) AS checked LIMIT 0`, values })).columns,
  };
}

function convertToTable(row: TableRow, partitions: TableRow[], types: Map<string, TypeRow>): IntrospectedTable {
  const { schema, name, comment, query, indexes, checks } = row;
  // Before PostgreSQL 11, foreign keys could be declared only on partitions.
  const foreignKeys = [row, ...partitions].flatMap((table) => table.foreignKeys);
  return omitUndefined({
    schema,
    name,
    isView: query !== undefined || undefined,
    comment,
    columns: row.columns.map((attribute) => convertToColumn(unwrapUnknownClause(attribute), types)),
    key: indexes.find(({ isPrimary }) => isPrimary)?.columns ?? [],
    uniqueKeys: indexes.filter(({ isUnique }) => isUnique).map(({ columns }) => columns),
    indexes: indexes.filter(({ isUnique }) => !isUnique).map(({ columns }) => columns),
    foreignKeys: foreignKeys.map(({ parent, ...foreignKey }) => ({ ...foreignKey, table: formatObjectId(parent) })),
    checks,
    mentions: query === undefined ? undefined : listReferencedNames(query, POSTGRES_SYNTAX),
    partitions: omitIfEmpty(partitions.map(({ schema, name }) => ({ schema, name }))),
  });
}

/** Resolves domains to their base types and arrays to their element types. */
function listTypeChain(oid: string | undefined, types: Map<string, TypeRow>): TypeRow[] {
  const type = types.get(oid ?? "");
  return type ? [type, ...listTypeChain(type.base ?? type.element, types)] : [];
}

function convertToColumn(attribute: AttributeRow, types: Map<string, TypeRow>): IntrospectedColumn {
  const { name, type, expression, identity: identityKind, generated: generatedKind, comment } = attribute;
  const typeChain = listTypeChain(attribute.typeOid, types);
  const baseType = typeChain.at(-1);
  const kind =
    VALUE_KINDS_BY_TYPE[baseType?.name ?? ""] ?? (/^[SE]$/.test(baseType?.category ?? "") ? "text" : "other");
  const typeModifier = Math.max(attribute.modifier ?? -1, ...typeChain.map((chainType) => chainType.modifier));
  const isSerial = Boolean(identityKind) || expression?.startsWith("nextval(");
  return omitUndefined({
    name,
    kind,
    type,
    isArray: typeChain.some(({ element }) => element) || undefined,
    isNullable: !(attribute.isRequired || typeChain[0]?.isRequired) || undefined,
    default: isSerial || generatedKind ? undefined : (expression ?? typeChain[0]?.default),
    isSerial: isSerial || undefined,
    isGenerated: Boolean(generatedKind) || identityKind === "a" || undefined,
    values: baseType?.labels.length ? baseType.labels : undefined,
    // The type modifier includes the 4-byte varlena header.
    maxLength: kind === "text" && typeModifier > 4 ? typeModifier - 4 : undefined,
    comment,
    mentions: generatedKind ? listReferencedNames(expression ?? "", POSTGRES_SYNTAX) : undefined,
  });
}

function convertToFunction(row: FunctionRow, types: Map<string, TypeRow>): StoredFunction {
  const { schema, name, comment, parameters, results, body } = row;
  return omitUndefined({
    schema,
    name,
    comment,
    parameters: parameters.map((parameter) => convertToColumn(parameter, types)),
    results,
    mentions: body === undefined ? undefined : listFunctionReferences(body, POSTGRES_SYNTAX),
  });
}
