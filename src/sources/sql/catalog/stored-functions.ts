import { ConfigError } from "../../../errors/input-error.js";
import { omitUndefined } from "../../../json/values.js";
import { READ_FUNCTION_VERB_PATTERN } from "../../../language/column-names.js";
import { splitWords } from "../../../language/words.js";
import type { Operation } from "../../../model/catalog.js";
import { type Column, quoteQualifiedName, type StatementSegments } from "../../../runtime/backends/sql/index.js";
import { isSecretColumnName } from "../../../secrets/column-names.js";
import { formatSuggestion } from "../../../text/suggestion.js";
import { type DatabaseSchema, formatObjectId, type StoredFunction } from "../schema.js";
import { buildColumnInputSchema } from "./column-schemas.js";
import { createStatementOperation } from "./database-operations.js";
import { createOptionInput, type OperationContext } from "./operation.js";

/** Resolves `functionId` to the overload with the most parameters. */
export function resolveStoredFunction(
  functionId: string,
  { functions }: DatabaseSchema,
  configPath: ConfigError["path"],
): StoredFunction {
  const [matchedFunction] = functions
    .filter((storedFunction) => formatObjectId(storedFunction) === functionId)
    .sort((a, b) => b.parameters.length - a.parameters.length);
  if (matchedFunction) return matchedFunction;
  const suggestion = formatSuggestion(functionId, functions.map(formatObjectId));
  throw new ConfigError(configPath, `Unknown function ${functionId}.${suggestion}`);
}

export function createFunctionOperation(
  storedFunction: StoredFunction,
  hiddenColumns: Set<string>,
  { dialect, location }: OperationContext,
): Operation {
  const { quoteIdentifier } = dialect;
  const parameters = storedFunction.parameters.map((parameter, index) => ({
    ...parameter,
    name: parameter.name || `argument${index + 1}`,
  }));
  const buildArgumentSegments = ({ name, kind, type, isArray, default: defaultValue }: Column): StatementSegments => {
    const input = omitUndefined({ input: name, kind, isArray });
    const valueSegments = dialect.shouldCastParameters ? [input, `::${type}`] : [input];
    return defaultValue === undefined ? valueSegments : ["COALESCE(", ...valueSegments, `, ${defaultValue})`];
  };
  const callSegments: StatementSegments = [
    `${quoteQualifiedName(storedFunction, quoteIdentifier)}(`,
    ...parameters.flatMap((parameter, index) => [...(index > 0 ? [", "] : []), ...buildArgumentSegments(parameter)]),
    ")",
  ];
  const visibleColumns = storedFunction.results.filter(
    (name) => name !== "" && !isSecretColumnName(name) && !hiddenColumns.has(name),
  );
  const hasResultColumns = storedFunction.results.length > 1 || visibleColumns.length > 0;
  const segments = hasResultColumns
    ? [`SELECT ${visibleColumns.map(quoteIdentifier).join(", ")} FROM `, ...callSegments]
    : ["SELECT ", ...callSegments, " AS result"];
  const inputs = parameters.map(({ isNullable: _, ...column }) =>
    createOptionInput(column.name, buildColumnInputSchema(column, dialect, false), column.default === undefined),
  );
  const words = splitWords(storedFunction.name);
  const toolName = [...(READ_FUNCTION_VERB_PATTERN.test(words[0] ?? "") ? [] : ["call"]), ...words].join("_");
  const functionId = formatObjectId(storedFunction);
  const description = storedFunction.comment ?? `Call the database's function ${functionId}.`;
  const columns = hasResultColumns ? visibleColumns : ["result"];
  const id = `SELECT ${functionId}()`;
  return createStatementOperation(toolName, location, { id, inputs, segments, columns, description });
}
