import type { Json, JsonObject } from "../../../json/values.js";
import type { RowOwner } from "../../../model/identity.js";
import type { Visibility } from "../../../model/plan.js";
import { formatSuggestion } from "../../../text/suggestion.js";
import { createArgumentError } from "../../arguments/argument-error.js";
import type { OperationInputs } from "../../backend.js";
import { ToolError } from "../../errors.js";
import { redactFields } from "../../results/redact.js";
import { parseBase64, parsePrefixedBase64 } from "./bytes.js";
import type { Driver, RunStatement } from "./driver.js";
import {
  bindParameter,
  type Fragment,
  getParameters,
  joinFragments,
  quoteQualifiedName,
  type SqlTerm,
  sql,
} from "./fragment.js";
import { type Column, type ForeignKey, findColumnByName, type Table } from "./schema.js";
import { encodeCell, formatCell, parseInputValue } from "./values.js";

/** The driver, schema and connection that are available to one operation. */
export interface QueryScope {
  driver: Driver;
  /** All tables and views, keyed by table ID. */
  tables: Record<string, Table>;
  getTable(tableId: string): TableClient;
  /** Returns the configured `hide` and `show` rules for `tableId`. */
  getVisibility(tableId: string): Visibility;
  runStatement: RunStatement;
}

export type ColumnValues = Map<Column, Fragment>;

/** Identifies the rows of a table that belong to one caller. */
export interface RowOwnership {
  /** The claim value for each claim-bound column. */
  values: ColumnValues;
  /** The conditions that select the caller's rows. Empty for a shared table. */
  conditions: Fragment[];
  parents: RowOwner["parents"];
}

/** Lookups by key are frequent, and quoting every column name dominates their cost in this process. */
const selectListsByTable = new WeakMap<Table, string>();

/** Builds and runs one call's SQL for one table. Identifiers always come from the schema, never from caller input. */
export class TableClient {
  readonly driver: Driver;
  readonly quotedName: string;
  readonly keyColumns: Column[];
  /** Set if the source restricts rows by caller claims. */
  ownership?: RowOwnership;

  constructor(
    readonly id: string,
    readonly definition: Table,
    readonly scope: QueryScope,
  ) {
    this.driver = scope.driver;
    this.quotedName = quoteQualifiedName(definition, this.driver.quoteIdentifier);
    this.keyColumns = this.getColumns(definition.key);
  }

  get visibility(): Visibility {
    return this.scope.getVisibility(this.id);
  }

  /** Throws the same error for a hidden column as for a nonexistent column. */
  getColumn(name: string, argument = name): Column {
    const column = findColumnByName(this.definition, name);
    if (column) return column;
    const columnNames = this.definition.columns.map((candidate) => candidate.name);
    const hint = formatSuggestion(name, columnNames) || ` Available columns: ${columnNames.join(", ")}.`;
    throw createArgumentError(argument, `is not a column of ${this.id}.${hint.slice(0, -1)}`);
  }

  getColumns(names: string[]): Column[] {
    return names.map((name) => this.getColumn(name));
  }

  /** Qualifies the column with its table, because an unqualified name can be ambiguous in ORDER BY or a subquery. */
  formatReference({ name }: Pick<Column, "name">): string {
    return `${this.quotedName}.${this.driver.quoteIdentifier(name)}`;
  }

  formatReferences(names: string[]): string[] {
    return names.map((name) => this.formatReference({ name }));
  }

  formatSelectExpression(column: Column): string {
    const reference = this.formatReference(column);
    return this.driver.formatSelectExpression?.(column, reference) ?? reference;
  }

  formatSelectList(columns: Column[]): string {
    return columns.map((column) => this.formatSelectExpression(column)).join(", ");
  }

  /** Every statement on this table must use this WHERE clause, because it adds the row ownership conditions. */
  buildWhere(conditions: SqlTerm[]): Fragment {
    const allConditions = [...(this.ownership?.conditions ?? []), ...conditions];
    return allConditions.length > 0 ? sql` WHERE ${joinFragments(allConditions, " AND ")}` : [];
  }

  buildSelect(selectList: SqlTerm, conditions: SqlTerm[] = []): Fragment {
    return sql`SELECT ${selectList} FROM ${this.quotedName}${this.buildWhere(conditions)}`;
  }

  /** `clauses` follows the WHERE clause. */
  async selectRows(selectList: SqlTerm, conditions: SqlTerm[], clauses: SqlTerm = ""): Promise<Json[][]> {
    return (await this.scope.runStatement(sql`${this.buildSelect(selectList, conditions)}${clauses}`)).rows;
  }

  async hasRows(conditions: SqlTerm[]): Promise<boolean> {
    return (await this.selectRows("1", conditions, " LIMIT 1")).length > 0;
  }

  /** Returns true if `values` of `foreignKey` reference a row that is visible to the caller. */
  hasParentRow(foreignKey: ForeignKey, values: Fragment[]): Promise<boolean> {
    const parent = this.scope.getTable(foreignKey.table);
    const columns = parent.getColumns(foreignKey.references);
    return parent.hasRows(values.map((value, index) => parent.buildComparison(columns[index] as Column, "=", value)));
  }

  /** Fetches the single row with `key`. Uniqueness is verified, because the database may not enforce it. */
  async fetchRow(key: ColumnValues, { shouldLock = false } = {}): Promise<JsonObject> {
    const { id, definition, driver } = this;
    if (!selectListsByTable.has(definition))
      selectListsByTable.set(definition, this.formatSelectList(definition.columns));
    const selectList = selectListsByTable.get(definition) as string;
    const clauses = ` LIMIT 2${shouldLock ? driver.lockingClause : ""}`;
    const [row, otherRow] = await this.selectRows(selectList, this.buildEqualities(key), clauses);
    if (row && !otherRow) return this.createRecord(definition.columns, row);
    const keyNames = [...key.keys()].map(({ name }) => name).join(" and ");
    if (row) throw new ToolError(`Ambiguous key: multiple rows of ${id} have this ${keyNames}. Nothing was changed.`);
    const cause = `No row of ${id} has this ${keyNames}. Search the table for a valid key.`;
    throw new ToolError([cause, ...(await this.listRowSecurityNotes())].join(" "), { status: 404 });
  }

  async listRowSecurityNotes(): Promise<string[]> {
    const { id, definition, driver, scope } = this;
    return (await driver.hasRowSecurity?.(definition, scope.runStatement))
      ? [`Row-level security applies to ${id}: the result includes only the rows visible to the database account.`]
      : [];
  }

  bindKey(inputs: OperationInputs): ColumnValues {
    return new Map(this.keyColumns.map((column) => [column, this.bindInput(column, inputs[column.name])]));
  }

  /** Binds each of the columns `names` to the value that `row` has in the corresponding column of `references`. */
  bindRow(names: string[], row: JsonObject, references = names): ColumnValues {
    const cells = references.map((name) => row[name] ?? null);
    return new Map(
      this.getColumns(names).map((column, index) => [column, this.bindCell(column, cells[index] ?? null)]),
    );
  }

  /** Validates and binds a caller-supplied `value`. */
  bindInput(column: Column, value: unknown, argument = column.name): Fragment {
    if (value === null) return bindParameter(null);
    // Applications may store text in a BLOB column, and the database returns it as text.
    if (this.driver.dynamicTypes && column.kind === "binary" && typeof value === "string")
      return bindParameter(parsePrefixedBase64(value) ?? parseBase64(value) ?? value);
    return this.driver.bindValue(column, parseInputValue(column, value, argument));
  }

  /** Binds a `cell` that the database returned, without validation. */
  bindCell(column: Column, cell: Json): Fragment {
    return cell === null ? bindParameter(null) : this.driver.bindValue(column, encodeCell(column, cell));
  }

  normalizeOperand(column: Column, expression: Fragment = [this.formatReference(column)]): Fragment {
    return this.driver.normalizeOperand?.(column, expression) ?? expression;
  }

  /** `operand`, if set, replaces the stored value of `column` in the comparison. */
  buildComparison(column: Column, operator: string, value: Fragment, operand?: Fragment): Fragment {
    // Compare as text: an unknown type may lack an equality operator, and an untyped column can contain both 1 and '1'.
    if (column.kind === "other" || (column.kind === "any" && (operator === "=" || operator === "<>"))) {
      const text = getParameters(value).map(String).join("");
      return sql`${this.driver.castToText(operand ?? this.formatSelectExpression(column))} ${operator} ${bindParameter(text)}`;
    }
    const [bytes] = getParameters(value);
    // Also match the text form, because stored text may be valid base64.
    if (this.driver.dynamicTypes && operator === "=" && Buffer.isBuffer(bytes))
      return sql`${operand ?? this.formatReference(column)} IN (${value}, ${bindParameter(bytes.toString("base64"))})`;
    return sql`${this.normalizeOperand(column, operand)} ${operator} ${this.normalizeOperand(column, value)}`;
  }

  buildEqualities(values: ReadonlyMap<Column, Fragment>): Fragment[] {
    return [...values].map(([column, value]) => this.buildComparison(column, "=", value));
  }

  createRecord(columns: Column[], row: Json[]): JsonObject {
    const { hasTypedResults } = this.driver;
    return Object.fromEntries(
      columns.map((column, index) => [column.name, formatCell(column, row[index] ?? null, hasTypedResults)]),
    );
  }

  redactRow(row: JsonObject, visibility = this.visibility): JsonObject {
    return redactFields(row, { ...visibility, redactText: (text) => text }, new Set()) as JsonObject;
  }
}
