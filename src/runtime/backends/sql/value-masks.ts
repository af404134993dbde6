import { isDeepStrictEqual } from "node:util";
import { deduplicate, getOwnProperty, type Json, type JsonObject } from "../../../json/values.js";
import { ToolError } from "../../errors.js";
import { REDACTED } from "../../secrets.js";
import { BASE64_PREFIX } from "./bytes.js";
import { type Fragment, joinFragments, joinWithOr, type SqlTerm, sql } from "./fragment.js";
import type { Column } from "./schema.js";
import { findSecretCandidates, type SecretCandidates } from "./secret-candidates.js";
import type { TableClient } from "./table-client.js";

/** The substitute for a hidden value. `order`: NULL. `match`: its visible substrings. `display`: the redacted value. */
type MaskMode = "order" | "match" | "display";

const FIRST_BATCH_ROWS = 500;
/** The planner may scan the table for each batch, so later batches are as large as the result size limit allows. */
const MAX_BATCH_CHARS = 6_000_000;
const MAX_CANDIDATE_ROWS = 200_000;
/** The number of rows per column that get an individual substitute. */
const MAX_MASKED_ROWS = 200;
/** The number of additional rows per column that are masked as NULL by integer key. */
const MAX_NULLED_ROWS = 20_000;
/** Separates the visible substrings of a value, and matches no search term. */
const GAP_CHARACTER = "\x01";

/**
 * Builds column expressions that mask hidden values, so that no filter, sort or aggregate depends on them. The database
 * selects candidate rows, and `redactRow` determines which values are hidden.
 */
export class ValueMasks {
  private readonly candidates = new Map<Column, SecretCandidates>();
  /** Keyed by column, and then by the primary key of each row in which that column is hidden. */
  private readonly maskedRows = new Map<Column, Map<string, { key: Fragment; visibleValue?: Json }>>();
  private readonly nulledKeys = new Map<Column, Set<number>>();
  /** Columns whose hidden values could not be enumerated, so that every candidate value is masked. */
  private readonly fullyMaskedColumns = new Set<Column>();

  /** Masks the hidden values of `columns` in all rows. */
  static async scan(table: TableClient, columns: Column[]): Promise<ValueMasks> {
    const masks = new ValueMasks(table, columns);
    await masks.scanRows([]);
    return masks;
  }

  constructor(
    readonly table: TableClient,
    columns: Column[],
  ) {
    for (const column of deduplicate(columns)) {
      const candidates = findSecretCandidates(table, column);
      if (candidates) this.candidates.set(column, candidates);
    }
  }

  get candidateColumns(): Column[] {
    return [...this.candidates.keys()];
  }

  get maskedColumns(): Column[] {
    return deduplicate([...this.maskedRows.keys(), ...this.fullyMaskedColumns]);
  }

  get notes(): string[] {
    return deduplicate([...this.fullyMaskedColumns, ...this.nulledKeys.keys()]).map(
      ({ name }) =>
        `Values of ${this.table.id}.${name} that may contain a secret were treated as NULL, so the result may be incomplete.`,
    );
  }

  /** Returns undefined if `column` has no masked values. */
  getOperand(column: Column, mode: MaskMode): Fragment | undefined {
    const storedExpression = this.table.formatSelectExpression(column);
    if (this.fullyMaskedColumns.has(column))
      return sql`CASE WHEN ${(this.candidates.get(column) as SecretCandidates).condition} THEN NULL ELSE ${storedExpression} END`;
    const maskedRows = this.maskedRows.get(column);
    if (!maskedRows) return undefined;
    const cases = [...maskedRows.values()].map(
      ({ key, visibleValue }) => sql`WHEN ${key} THEN ${this.getSubstitute(column, mode, visibleValue)}`,
    );
    const nulledKeys = this.nulledKeys.get(column);
    const [keyReference] = this.table.formatReferences(this.table.definition.key);
    if (nulledKeys) cases.unshift([`WHEN ${keyReference} IN (${[...nulledKeys]}) THEN NULL`]);
    return sql`CASE ${joinFragments(cases, " ")} ELSE ${storedExpression} END`;
  }

  /** Masks the hidden values in `rows`. Returns true if any mask was added. */
  addRows(rows: JsonObject[]): boolean {
    const { table } = this;
    let isChanged = false;
    for (const row of this.candidates.size > 0 ? rows : []) {
      const visibleRow = table.redactRow(row);
      const isHidden = ({ name }: Column): boolean => !isDeepStrictEqual(visibleRow[name], row[name]);
      for (const column of this.candidateColumns.filter(isHidden)) {
        if (this.fullyMaskedColumns.has(column)) continue;
        const maskedRows = this.maskedRows.get(column) ?? new Map();
        const rowId = this.identifyRow(visibleRow);
        const nulledKeys = this.nulledKeys.get(column) ?? new Set();
        const integerKey = this.getIntegerKey(row);
        if (maskedRows.has(rowId) || (integerKey !== undefined && nulledKeys.has(integerKey))) continue;
        isChanged = true;
        if (rowId === undefined || table.keyColumns.some(isHidden)) this.fullyMaskedColumns.add(column);
        else if (maskedRows.size < MAX_MASKED_ROWS) {
          const key = joinFragments(table.buildEqualities(table.bindRow(table.definition.key, row)), " AND ");
          this.maskedRows.set(column, maskedRows.set(rowId, { key, visibleValue: visibleRow[column.name] }));
        } else if (integerKey !== undefined && nulledKeys.size < MAX_NULLED_ROWS)
          this.nulledKeys.set(column, nulledKeys.add(integerKey));
        else this.fullyMaskedColumns.add(column);
      }
    }
    return isChanged;
  }

  /** Masks the hidden values in all rows that match `conditions`. */
  async scanRows(conditions: Fragment[]): Promise<void> {
    const { table } = this;
    const siblings = [...this.candidates.values()].flatMap((candidates) => candidates.siblings);
    const selectedColumns = deduplicate([...table.keyColumns, ...this.candidateColumns, ...siblings]);
    const keyColumn = table.keyColumns.length === 1 ? table.keyColumns[0] : undefined;
    const isKeyset =
      keyColumn && /^(integer|uuid)$/.test(keyColumn.kind) && (!table.driver.dynamicTypes || keyColumn.isSerial);
    const orderList = table.formatReferences(table.definition.key).join(", ");
    let batchSize = FIRST_BATCH_ROWS;
    let seekConditions: Fragment[] = [];
    for (let offset = 0; ;) {
      const pendingColumns = [...this.candidates].filter(([column]) => !this.fullyMaskedColumns.has(column));
      if (pendingColumns.length === 0) return;
      // Offset pagination requires the same condition in every batch.
      const candidateCondition = joinWithOr(
        (isKeyset ? pendingColumns : [...this.candidates]).map(([, { condition }]) => condition),
      );
      const rows = await table.selectRows(
        table.formatSelectList(selectedColumns),
        [...conditions, ...seekConditions, candidateCondition],
        `${orderList && ` ORDER BY ${orderList}`} LIMIT ${batchSize} OFFSET ${isKeyset || !orderList ? 0 : offset}`,
      );
      this.addRows(rows.map((row) => table.createRecord(selectedColumns, row)));
      if (rows.length < batchSize) return;
      // Without a key there is no stable order, so the second batch restarts at offset 0 and is the last.
      const isLastBatch = orderList ? offset + batchSize >= MAX_CANDIDATE_ROWS : offset > 0;
      if (isLastBatch) for (const [column] of pendingColumns) this.fullyMaskedColumns.add(column);
      offset += batchSize;
      const maxBatchSize = Math.floor((MAX_BATCH_CHARS * rows.length) / JSON.stringify(rows).length);
      batchSize = Math.min(Math.max(maxBatchSize, FIRST_BATCH_ROWS), MAX_CANDIDATE_ROWS);
      if (isKeyset) seekConditions = [sql`${orderList} > ${table.bindCell(keyColumn, rows.at(-1)?.[0] ?? null)}`];
    }
  }

  private getIntegerKey(row: JsonObject): number | undefined {
    const [firstKey, secondKey] = this.table.keyColumns;
    const cell = firstKey?.kind === "integer" && !secondKey ? row[firstKey.name] : undefined;
    return Number.isSafeInteger(cell) ? (cell as number) : undefined;
  }

  /** Returns the serialized primary key of `row`, or undefined if its returned value may not select the row again. */
  private identifyRow(row: JsonObject): string | undefined {
    const { keyColumns } = this.table;
    const isExact = ({ name, kind }: Column): boolean => {
      const cell = row[name];
      if (!/^(integer|text|uuid|date)$/.test(kind) || cell === null || cell === undefined || cell === "") return false;
      return !/[\0\ufffd]/.test(String(cell)) && !String(cell).startsWith(BASE64_PREFIX);
    };
    return keyColumns.length > 0 && keyColumns.every(isExact)
      ? JSON.stringify(keyColumns.map(({ name }) => row[name]))
      : undefined;
  }

  private getSubstitute(column: Column, mode: MaskMode, visibleValue: Json | undefined): SqlTerm {
    const bindText = (text: string): Fragment => this.table.driver.bindValue({ ...column, kind: "text" }, text);
    if (mode === "order" || column.isArray) return "NULL";
    if (column.kind === "json") return visibleValue === undefined ? "NULL" : bindText(JSON.stringify(visibleValue));
    if (column.kind !== "text" && column.kind !== "any") return "NULL";
    const text = String(visibleValue ?? REDACTED);
    return bindText(mode === "match" ? text.replaceAll(REDACTED, GAP_CHARACTER) : text);
  }
}

/** Rejects a view that truncates or encodes a column with hidden values, because redaction could not detect them. */
export async function assertNoTransformedSecret({ id, definition, scope }: TableClient): Promise<void> {
  for (const [tableId, columnNames] of Object.entries(definition.transformedColumns ?? {})) {
    if (!getOwnProperty(scope.tables, tableId)) continue;
    const baseTable = scope.getTable(tableId);
    const columns = baseTable.definition.columns.filter(({ name }) => columnNames.includes(name));
    const [maskedColumn] = (await ValueMasks.scan(baseTable, columns)).maskedColumns;
    if (maskedColumn)
      throw new ToolError(
        `${id} may transform ${tableId}.${maskedColumn.name}, which contains hidden values. Read ${tableId} instead, or ask the server operator to list the view under show in mcpgen.yaml.`,
      );
  }
}
