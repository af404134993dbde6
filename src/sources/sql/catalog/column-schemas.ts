import { type Json, omitUndefined } from "../../../json/values.js";
import type { Schema } from "../../../model/schema.js";
import type { Column, Table, ValueKind } from "../../../runtime/backends/sql/index.js";
import { tokenizeSql, unquoteToken } from "../script/tokens.js";
import type { SqlSyntax } from "../syntax.js";

const SCHEMAS_BY_KIND: Record<ValueKind, Schema> = {
  integer: { type: "integer", format: "int64" },
  decimal: { type: "number" },
  float: { type: "number" },
  boolean: { type: "boolean" },
  text: { type: "string" },
  uuid: { type: "string" },
  date: { type: "string", format: "date" },
  time: { type: "string", format: "time" },
  datetime: { type: "string", format: "local-date-time" },
  instant: { type: "string", format: "date-time" },
  json: {},
  binary: { type: "string", format: "byte" },
  any: { type: ["string", "number"] },
  other: { type: "string" },
};

/** Returns the schema of a single column value, for use in a filter or key. */
export function buildColumnValueSchema({ name, kind, values: enumValues, comment }: Column): Schema {
  // Argument names are transliterated to ASCII, so the description preserves a non-ASCII column name.
  const description = comment ?? (/[^ -~]/.test(name) ? `The column ${name}.` : undefined);
  return omitUndefined({ ...SCHEMAS_BY_KIND[kind], enum: enumValues, description });
}

/** Returns the schema of a column in an INSERT or UPDATE body. */
export function buildColumnInputSchema(column: Column, syntax: SqlSyntax, isInsert: boolean): Schema {
  const { description, ...valueSchema } = buildColumnValueSchema(column);
  const elementSchema = omitUndefined({ ...valueSchema, maxLength: column.maxLength });
  const schema: Schema = column.isArray
    ? { type: "array", items: { anyOf: [elementSchema, { type: "null" }] } }
    : elementSchema;
  const defaultValue = isInsert ? parseDefaultLiteral(column, syntax) : undefined;
  return omitUndefined({ ...applyNullability(schema, column), description, default: defaultValue });
}

/** Decimals are returned as strings to preserve their precision. */
function buildColumnResultSchema(column: Column): Schema {
  const elementSchema: Schema =
    column.kind === "decimal"
      ? { type: ["string", "number"] }
      : omitUndefined({ ...SCHEMAS_BY_KIND[column.kind], enum: column.values });
  return applyNullability(column.isArray ? { type: "array", items: elementSchema } : elementSchema, column);
}

function applyNullability(schema: Schema, { isNullable }: Column): Schema {
  if (!isNullable || schema.type === undefined) return schema;
  const type = [schema.type, "null" as const].flat();
  return omitUndefined({ ...schema, type, enum: schema.enum && [...schema.enum, null] });
}

/** Returns the column's default if it is a literal, ignoring dialect-specific quoting and casts. */
function parseDefaultLiteral({ kind, isArray, default: expression = "" }: Column, syntax: SqlSyntax): Json | undefined {
  const tokens = tokenizeSql(expression.replace(/(::[\w ."]+(\([\d,]+\))?)+$/, ""), syntax);
  const [firstToken] = tokens;
  const isString = tokens.length === 1 && firstToken?.kind === "string";
  const text = isString ? unquoteToken(firstToken) : expression;
  if (isArray || expression === "") return undefined;
  if (kind === "boolean")
    return /^(1|true|b'1')$/i.test(text) ? true : /^(0|false|b'0')$/i.test(text) ? false : undefined;
  if (/^(integer|decimal|float)$/.test(kind)) return /^-?\d{1,15}(\.\d+)?$/.test(text) ? Number(text) : undefined;
  return kind === "text" && isString ? text : undefined;
}

export function buildRowSchema({ columns }: Table): Schema {
  const properties = Object.fromEntries(columns.map((column) => [column.name, buildColumnResultSchema(column)]));
  return { type: "object", properties };
}
