import { deduplicate } from "../../../json/values.js";
import type { Operation, OperationHints } from "../../../model/catalog.js";
import type { SourceLocation } from "../../../model/diagnostic.js";
import type { Schema } from "../../../model/schema.js";
import type { SqlAction, StatementSegments } from "../../../runtime/backends/sql/index.js";
import { createOptionInput, type OperationContext } from "./operation.js";

const DESCRIBE_OPERATION_ID = "DESCRIBE tables";
/** Ranks these tools above all table tools, because they also cover the tables whose tools are unlisted. */
const TOP_RANK_BOOST = 50;

interface OperationDefinition extends Pick<Operation, "id" | "inputs" | "target"> {
  binding: SqlAction;
  output: Schema;
  hints: Pick<OperationHints, "description"> & Partial<OperationHints>;
}

/** Creates a read operation that is not specific to one table. */
function createDatabaseOperation(
  toolName: string,
  location: SourceLocation,
  definition: OperationDefinition,
): Operation {
  const { binding, output, hints, ...fields } = definition;
  const [verb = "", ...noun] = toolName.split("_");
  return {
    ...fields,
    binding: { kind: "sql", ...binding },
    label: toolName,
    groups: [binding.action === "statement" ? "queries" : "database"],
    form: "fetch",
    route: [{ text: fields.id }],
    output: { kind: "json", schema: output },
    hints: {
      verb,
      object: noun,
      noun,
      effect: "read",
      displayLabels: [fields.id],
      rankBonus: TOP_RANK_BOOST,
      ...hints,
    },
    location,
  };
}

export function createDescribeOperation({ location }: OperationContext): Operation {
  const nameList: Schema = { type: "array", items: { type: "string" } };
  const properties: Schema["properties"] = { table: { type: "string" }, columns: nameList };
  return createDatabaseOperation("describe_tables", location, {
    id: DESCRIBE_OPERATION_ID,
    inputs: [createOptionInput("tables", { ...nameList, description: "Omit it to list them all." })],
    output: { type: "array", items: { type: "object", properties, additionalProperties: true } },
    binding: { action: "describe" },
    hints: {
      list: { includesAllFields: true },
      resource: { name: "schema", description: "The tables, with their columns and links." },
      description: {
        does: "List the tables and views with their columns and links, or show some in full, with types, keys, indexes and comments.",
        avoid: [{ text: "to see rows: it shows only the schema" }],
        returns: "Returns an item for each table.",
      },
    },
  });
}

export function createQueryOperation({ dialect, location }: OperationContext): Operation {
  const rows: Schema = { type: "array", items: { type: "object" } };
  return createDatabaseOperation("query_database", location, {
    id: "QUERY database",
    inputs: [createOptionInput("sql", { type: "string", minLength: 1, maxLength: 20_000 }, true)],
    output: { type: "object", properties: { row_count: { type: "integer" }, rows } },
    binding: { action: "query" },
    hints: {
      isGuarded: true,
      // Raw SQL could read another tenant's rows or switch roles.
      canBypassCallerRules: true,
      rankBonus: TOP_RANK_BOOST - 1,
      description: {
        does: `Run one read-only ${dialect.productName} SELECT, for joins and other questions that no other tool answers.`,
        avoid: [
          { text: "with guessed names of tables or columns", instead: DESCRIBE_OPERATION_ID },
          { text: "to change anything: it only reads" },
        ],
        returns: "Returns up to 200 rows.",
      },
    },
  });
}

interface StatementDefinition extends Pick<Operation, "id" | "inputs"> {
  segments: StatementSegments;
  columns: string[];
  description: string;
  tableIds?: string[];
}

/** Creates a read operation with fixed SQL: a configured query or a stored function call. */
export function createStatementOperation(
  toolName: string,
  location: SourceLocation,
  { id, inputs, segments, columns, description, tableIds = [] }: StatementDefinition,
): Operation {
  const inputNames = inputs.map(({ key }) => key).join(", ");
  const properties = Object.fromEntries(columns.map((column) => [column, {}]));
  return createDatabaseOperation(toolName, location, {
    id,
    inputs,
    output: { type: "array", items: { type: "object", properties } },
    binding: { action: "statement", parts: segments },
    target: segments.map(formatSegment).join(""),
    hints: {
      list: { includesAllFields: true },
      requiredResources: tableIds,
      displayLabels: tableIds.length > 0 ? tableIds.map((tableId) => `SELECT ${tableId}`) : [id],
      description: {
        does: description,
        avoid: [{ text: inputNames ? `to filter by anything but ${inputNames}` : "to filter: it takes no input" }],
        returns: `Returns rows with ${deduplicate(columns).slice(0, 12).join(", ")}.`,
      },
    },
  });
}

function formatSegment(segment: StatementSegments[number]): string {
  if (typeof segment === "string") return segment;
  return `:${segment.input}${segment.default === undefined ? "" : `=${JSON.stringify(segment.default)}`}`;
}
