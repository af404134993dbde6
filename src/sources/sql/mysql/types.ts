import { omitUndefined } from "../../../json/values.js";
import type { Column, ValueKind } from "../../../runtime/backends/sql/index.js";
import { tokenizeSql, unquoteToken } from "../script/tokens.js";
import { MYSQL_SYNTAX } from "./syntax.js";

/** The first match wins. */
const VALUE_KIND_PATTERNS: [RegExp, ValueKind][] = [
  [/^(tinyint|bit)\(1\)/, "boolean"],
  [/^((tiny|small|medium|big)?int|year|bit)\b/, "integer"],
  [/^decimal/, "decimal"],
  [/^(float|double)/, "float"],
  [/^((var)?char|\w*text|enum|set)\b/, "text"],
  [/^((var)?binary|\w*blob)\b/, "binary"],
  [/^(datetime|timestamp)/, "datetime"],
  [/^date/, "date"],
  [/^time/, "time"],
  [/^json/, "json"],
  [/^uuid/, "uuid"],
];

/** `typeDeclaration` must be in information_schema's format, such as `varchar(40)`. */
export function createColumnFromType(name: string, typeDeclaration: string): Column {
  const [, length] = /^(?:var)?char\((\d+)\)/.exec(typeDeclaration) ?? [];
  const enumTokens = typeDeclaration.startsWith("enum(")
    ? tokenizeSql(typeDeclaration, MYSQL_SYNTAX).filter(({ kind }) => kind === "string")
    : undefined;
  return omitUndefined({
    name,
    kind: VALUE_KIND_PATTERNS.find(([pattern]) => pattern.test(typeDeclaration))?.[1] ?? "other",
    // Integer display widths have no effect, and MySQL 8 omits them.
    type: typeDeclaration.replace(/^(?!tinyint\(1\))(\w*int|year)\(\d+\)/, "$1"),
    values: enumTokens?.map((enumToken) => unquoteToken(enumToken)),
    maxLength: length === undefined ? undefined : Number(length),
  });
}

/** MariaDB implements JSON as a text column with a `json_valid` check. */
export function detectJsonColumns<T extends { columns: Column[]; checks: string[] }>(table: T): T {
  const getJsonColumnName = (check: string): string | undefined =>
    /^CHECK \(json_valid\(`?(.+?)`?\)\)$/i.exec(check)?.[1]?.toLowerCase();
  const jsonColumnNames = table.checks.map(getJsonColumnName);
  return {
    ...table,
    columns: table.columns.map((column) =>
      jsonColumnNames.includes(column.name.toLowerCase())
        ? omitUndefined({ ...column, kind: "json", type: "json", maxLength: undefined })
        : column,
    ),
    checks: table.checks.filter((check) => getJsonColumnName(check) === undefined),
  };
}

/** Drops defaults, comments and length limits, because servers report them inconsistently for view columns. */
export function convertToViewColumn({ name, kind, type, values: enumValues }: Column): Column {
  return omitUndefined({ name, kind, type, values: enumValues, isNullable: true });
}

export function isNonTransactionalEngine(engine: string): true | undefined {
  return /^(myisam|mrg_myisam|aria|memory|csv|archive)$/i.test(engine) || undefined;
}
