import { ConfigError } from "../../../errors/input-error.js";
import { deduplicate, getOwnProperty, omitUndefined } from "../../../json/values.js";
import type { Operation } from "../../../model/catalog.js";
import {
  compileStatement,
  removeTerminator,
  type Statement,
  type StatementSegments,
  type ValueKind,
} from "../../../runtime/backends/sql/index.js";
import { formatSuggestion } from "../../../text/suggestion.js";
import type { NamedQuery } from "../config.js";
import type { Dialect } from "../dialect.js";
import { type DatabaseSchema, formatObjectId } from "../schema.js";
import {
  getKeyword,
  getTokenEnd,
  isIdentifier,
  listReferencedNames,
  type Token,
  tokenizeSql,
  unquoteToken,
} from "../script/tokens.js";
import { createStatementOperation } from "./database-operations.js";
import { createOptionInput, type OperationContext } from "./operation.js";
import type { SchemaVisibility } from "./visibility.js";

const VALUE_KINDS_BY_JSON_TYPE: Record<string, ValueKind> = {
  integer: "integer",
  number: "decimal",
  boolean: "boolean",
  string: "text",
};
/** For a dialect with `shouldCastParameters`. Text is not cast, because the column may be an enum or a UUID. */
const CAST_TYPES_BY_KIND: Partial<Record<ValueKind, string>> = {
  integer: "int4",
  decimal: "numeric",
  boolean: "boolean",
  date: "date",
};

/** Splits a configured query into SQL text and `:name` parameters, and validates the parameters against `arguments`. */
export function parseNamedQuery(query: NamedQuery, dialect: Dialect, configPath: string[]): StatementSegments {
  const { sql, arguments: declaredArguments = {} } = query;
  const argumentNames = Object.keys(declaredArguments);
  const createError = (path: string[], message: string): ConfigError =>
    new ConfigError([...configPath, ...path], message);
  const text = removeTerminator(sql);
  const tokens = tokenizeSql(text, dialect);
  const segments: StatementSegments = [];
  const unusedNames = new Set(argumentNames);
  let offset = 0;
  for (const [index, token] of tokens.entries()) {
    const [previousToken, nextToken] = [tokens[index - 1], tokens[index + 1]];
    // In `tags[a:b]`, the colon is the array slice operator.
    const isSlice = previousToken?.kind !== "symbol" && previousToken && getTokenEnd(previousToken) === token.start;
    if (token.text !== ":" || nextToken?.kind !== "word" || nextToken.start !== getTokenEnd(token) || isSlice) continue;
    const name = nextToken.text;
    const schema = getOwnProperty(declaredArguments, name);
    if (!schema)
      throw createError(
        ["sql"],
        `Parameter :${name} is not declared in arguments.${formatSuggestion(name, argumentNames)}`,
      );
    const kind = schema.format === "date" ? "date" : getOwnProperty(VALUE_KINDS_BY_JSON_TYPE, String(schema.type));
    if (!kind) throw createError(["arguments", name], "Invalid type: expected string, integer, number or boolean.");
    const textType = getKeyword(tokens[index + 2]) === "IS" ? "text" : undefined;
    const castType = schema.format === "int64" ? "int8" : (CAST_TYPES_BY_KIND[kind] ?? textType);
    segments.push(text.slice(offset, token.start), omitUndefined({ input: name, kind, default: schema.default }));
    if (dialect.shouldCastParameters && castType) segments.push(`::${castType}`);
    unusedNames.delete(name);
    offset = getTokenEnd(nextToken);
  }
  for (const name of unusedNames)
    throw createError(["arguments", name], `Unused argument: sql does not reference :${name}.`);
  return [...segments, text.slice(offset)].filter((segment) => segment !== "");
}

/** Binds null to every parameter, so that the query can be validated without arguments. */
export function buildValidationStatement(segments: StatementSegments, dialect: Dialect): Statement {
  const fragment = segments.map((segment) => (typeof segment === "string" ? segment : { parameter: null }));
  return compileStatement(fragment, dialect.formatPlaceholder);
}

export function createNamedQueryOperation(
  name: string,
  query: NamedQuery,
  results: DatabaseSchema["results"],
  { dialect, visibility, location }: OperationContext,
  configPath: string[],
): Operation {
  if (!/^[a-z][a-z0-9]*(_[a-z0-9]+)+$/.test(name)) {
    const message = `Invalid query name ${name}: expected a snake_case tool name such as get_monthly_revenue.`;
    throw new ConfigError(configPath, message);
  }
  const createSqlError = (message: string, hint?: ConfigError["hint"]): ConfigError =>
    new ConfigError([...configPath, "sql"], message, hint);
  const segments = parseNamedQuery(query, dialect, configPath);
  const { text } = buildValidationStatement(segments, dialect);
  const columns = getOwnProperty(results, text);
  if (!columns)
    throw createSqlError("The query has not been validated against the database schema.", { action: "generateOnline" });
  if (typeof columns === "string") throw createSqlError(`Invalid query: ${columns.replace(/\.?$/, ".")}`);
  const referencedNames = listReferencedNames(text, dialect);
  if (dialect.hasRowValues && hasWholeRowReference(tokenizeSql(text, dialect), visibility)) referencedNames.push("*");
  const hiddenId = visibility.findHiddenReference(referencedNames);
  if (hiddenId)
    throw createSqlError(
      `The query may read hidden data: ${hiddenId}. Reference only visible columns, or add it to show.`,
    );
  const inputs = Object.entries(query.arguments ?? {}).map(([key, { required: isRequired, ...schema }]) =>
    createOptionInput(key, schema, isRequired),
  );
  const tableIds = deduplicate(visibility.findTables(referencedNames).map(formatObjectId));
  const definition = { id: `QUERY ${name}`, inputs, segments, columns, description: query.description, tableIds };
  return createStatementOperation(name, location, definition);
}

/** Detects a table with hidden columns that is used as a whole-row value, by name or alias, as in `to_json(staff)`. */
function hasWholeRowReference(queryTokens: Token[], visibility: SchemaVisibility): boolean {
  const tokens = queryTokens.filter(({ kind }) => kind !== "comment");
  const words = tokens.map((token) => unquoteToken(token).toLowerCase());
  const isValuePosition = (index: number): boolean =>
    /^([(,=]|select|distinct)$/.test(words[index - 1] ?? "") && words[index + 1] !== ".";
  const rowNames = words.flatMap((word, index) => {
    const aliasToken = tokens[index + (words[index + 1] === "as" ? 2 : 1)];
    if (visibility.findHiddenReference([word, "*"]) === undefined) return [];
    return isIdentifier(aliasToken) ? [word, unquoteToken(aliasToken).toLowerCase()] : [word];
  });
  return words.some((word, index) => rowNames.includes(word) && isValuePosition(index));
}
