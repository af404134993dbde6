import { omitUndefined } from "../../../json/values.js";
import { addIndefiniteArticle, formatEnumeration } from "../../../language/nouns.js";
import { splitWords } from "../../../language/words.js";
import type { Operation, OperationHints } from "../../../model/catalog.js";
import type { Paging } from "../../../model/plan.js";
import type { Schema } from "../../../model/schema.js";
import {
  AGGREGATE_FUNCTIONS,
  isDateColumn,
  isSortableColumn,
  MATCHED_NAME_FIELD,
  type ReverseForeignKey,
} from "../../../runtime/backends/sql/index.js";
import type { Entity } from "./entities.js";
import { findDisplayNameColumns, getFilterInputs, getSearchableColumns } from "./filters.js";
import { classifyNumericColumns } from "./numeric-columns.js";
import {
  createKeyInputs,
  createOptionInput,
  createTableOperation,
  formatTableOperationId,
  type OperationContext,
} from "./operation.js";

const MAX_LISTED_COLUMNS = 3;
const CURSOR_PAGING: Paging = { style: "token", position: ["after"], size: ["size"], maxSize: 50 };
const PAGING_INPUTS = [
  createOptionInput("after", { type: "string" }),
  createOptionInput("size", { type: "integer", minimum: 1, maximum: 50 }),
];
const DESCENDING_INPUT = createOptionInput("descending", { type: "boolean" });
const COUNT_SORT_DESCRIPTION = "A field of the result, by default the period or the largest first.";
const WHERE_DESCRIPTION =
  'Conditions on any column, as {"a":1,"b":null,"c":[1,2],"d":{"gte":1,"lt":9,"ne":5},"e":{"contains":"x"}}.';

export function createReadOperations(entity: Entity, context: OperationContext): Operation[] {
  const getOperations = entity.table.key.length > 0 ? [createGetOperation(entity, context)] : [];
  return [createSearchOperation(entity, context), ...getOperations, createCountOperation(entity, context)];
}

function createGetOperation(entity: Entity, context: OperationContext): Operation {
  const { id, table, label, pluralLabel } = entity;
  const relations = listRelations(entity);
  return createTableOperation("get", entity, context, {
    inputs: createKeyInputs(entity),
    binding: { action: "get", table: id },
    relations,
    // Without relations, the get tool adds little to the search tool, so it ranks lower.
    rankBonus: Math.min(relations.length, 4) / 2 - 0.8,
    does: `Get ${addIndefiniteArticle(label)} by ${formatEnumeration(table.key)}.`,
    avoid: [{ text: `to find or list ${pluralLabel}`, instead: "search" }, { text: "for several at once" }],
    returns: "Returns the row, or an error if there is none.",
  });
}

/** Builds a search of `entity` that binds its filters on `key.columns` to `key.references` of the fetched row. */
function buildSearchRelation(name: string, entity: Entity, key: Omit<ReverseForeignKey, "table">, joinTable?: string) {
  const filters = getFilterInputs(entity).filter(({ filter }) => filter.through?.table === joinTable);
  const inputs = key.columns.map((column, index) => [
    filters.find(({ filter }) => filter.column === column)?.input.key,
    key.references[index],
  ]);
  return { name, operation: formatTableOperationId("search", entity), inputs: Object.fromEntries(inputs) };
}

function listRelations({ noun, parents, children, peers }: Entity): NonNullable<OperationHints["relations"]> {
  // `include` lists a limited number of relations: line items first, then the entities with the most children.
  const getRelevanceScore = ({ isLineItems, entity }: Entity["children"][number]): number =>
    (isLineItems ? 200 : 0) + (entity.noun[0] === noun[0] ? 100 : 0) + Math.min(entity.children.length, 99);
  const rankedChildren = children.toSorted((a, b) => getRelevanceScore(b) - getRelevanceScore(a));
  const parentRelations = parents.map(({ name, key: { columns, references }, entity }) => {
    if (String(references) !== String(entity.table.key))
      return buildSearchRelation(name, entity, { columns: references, references: columns });
    const inputs = Object.fromEntries(references.map((column, index) => [column, columns[index] as string]));
    return { name, operation: formatTableOperationId("get", entity), inputs };
  });
  return [
    ...parentRelations,
    ...peers.map(({ name, entity, sourceKey, joinEntity }) =>
      buildSearchRelation(name, entity, sourceKey, joinEntity.id),
    ),
    ...rankedChildren.map(({ name, entity, key }) => buildSearchRelation(name, entity, key)),
  ];
}

function createSearchOperation(entity: Entity, context: OperationContext): Operation {
  const { id, table, label, pluralLabel } = entity;
  const { inputs, inputHints, selection } = buildRowSelection(entity, true);
  const nameColumns = table.key.length === 1 ? findDisplayNameColumns(entity) : undefined;
  const nameLabel = nameColumns && (nameColumns.length > 1 ? "full name" : splitWords(String(nameColumns)).join(" "));
  const sortableColumns = table.columns.filter(isSortableColumn).map(({ name }) => name);
  if (sortableColumns.length > 0)
    inputs.push(createOptionInput("sort", { type: "string", enum: sortableColumns }), DESCENDING_INPUT);
  if (nameColumns) inputs.push(createOptionInput("named", { type: "string" }));
  const getAlternative = { text: `for one known ${label} or what is related to it`, instead: "get" } as const;
  return createTableOperation("search", entity, context, {
    inputs: [...inputs, ...PAGING_INPUTS],
    inputHints,
    output: { type: "array", items: { $ref: id } },
    binding: omitUndefined({ action: "search", ...selection, nameColumns }),
    list: { paging: CURSOR_PAGING },
    lookup: nameLabel === undefined ? undefined : { input: "named", field: MATCHED_NAME_FIELD, label: nameLabel },
    rankBonus: table.isView ? -1.5 : 0,
    does: table.isView ? `Find rows of the view ${id}.` : `Find or list ${pluralLabel}.${describeSoftDeletion(entity)}`,
    avoid: [
      { text: "for counts or sums", instead: "count" },
      ...(table.key.length > 0 ? [getAlternative] : []),
      { text: "for totals: rows come in pages" },
    ],
    returns: "Returns a page of rows, empty if none match.",
  });
}

function createCountOperation(entity: Entity, context: OperationContext): Operation {
  const { table, pluralLabel } = entity;
  const { inputs, inputHints, selection } = buildRowSelection(entity, false);
  const { amountColumns, summableColumns, nonIdColumns } = classifyNumericColumns(table);
  const dateColumns = table.columns.filter(isDateColumn);
  const aggregateInputs = AGGREGATE_FUNCTIONS.flatMap((aggregate) => {
    const columns = aggregate === "sum" || aggregate === "avg" ? summableColumns : [...nonIdColumns, ...dateColumns];
    const items: Schema = { type: "string", enum: columns.map(({ name }) => name) };
    return columns.length > 0 ? createOptionInput(aggregate, { type: "array", items }) : [];
  });
  const groupDescription = `Columns${dateColumns[0] ? `, or periods such as ${dateColumns[0].name}:month (year, month or day)` : ""}.`;
  const amountNames = amountColumns.map(({ name }) => name);
  const hasAmounts = amountNames.length > 0;
  const minorInputs = [...(hasAmounts ? [] : ["sum"]), "avg", "min", "max", "descending"];
  const minorHints = Object.fromEntries(minorInputs.map((name) => [name, { isMinor: true }]));
  return createTableOperation("count", entity, context, {
    inputs: [
      createOptionInput("group_by", {
        type: "array",
        items: { type: "string" },
        maxItems: 10,
        description: groupDescription,
      }),
      ...aggregateInputs,
      ...inputs,
      createOptionInput("sort", { type: "string", description: COUNT_SORT_DESCRIPTION }),
      DESCENDING_INPUT,
      ...PAGING_INPUTS,
    ],
    inputHints: { ...minorHints, group_by: { isVerbatim: true }, ...inputHints },
    output: {
      type: "array",
      items: { type: "object", properties: { count: { type: "integer" } }, additionalProperties: true },
    },
    binding: { action: "count", ...selection },
    list: { paging: CURSOR_PAGING, includesAllFields: true },
    // Tables with both amount and date columns are the most likely to be aggregated.
    rankBonus:
      (hasAmounts && dateColumns.length > 1 ? 4.5 : 3) +
      (table.isView ? -3 : 0) +
      (amountColumns.some(({ kind }) => kind === "decimal") ? 1 : 0),
    does: `Count ${pluralLabel}${hasAmounts ? ` or total their ${formatColumnAlternatives(amountNames)}` : ""}, in all or by group.${describeSoftDeletion(entity)}`,
    avoid: [{ text: "for the rows themselves", instead: "search" }, { text: "for the rows themselves" }],
    returns: `Returns count${hasAmounts ? ` and fields such as sum_${amountNames[0]}` : ""} for each group.`,
  });
}

/** Builds the row filter inputs that the search and count operations share. */
function buildRowSelection(entity: Entity, isPrimaryTool: boolean) {
  const filterInputs = getFilterInputs(entity);
  const searchColumns = getSearchableColumns(entity);
  const description = `Words that must all occur in ${formatColumnAlternatives(searchColumns)}.`;
  const filters = Object.fromEntries(filterInputs.map(({ input, filter }) => [input.key, filter]));
  const filterHints = filterInputs.map(({ input, hints }) => [
    input.key,
    isPrimaryTool ? hints : { ...hints, isMinor: true },
  ]);
  return {
    inputs: [
      ...(searchColumns.length > 0
        ? [createOptionInput("query", { type: "string", maxLength: 200, description })]
        : []),
      ...filterInputs.map(({ input }) => input),
      createOptionInput("where", { type: "object", additionalProperties: true, description: WHERE_DESCRIPTION }),
    ],
    inputHints: {
      ...Object.fromEntries(filterHints),
      where: { isVerbatim: true },
      query: { isVerbatim: true, isMinor: !isPrimaryTool },
    },
    selection: { table: entity.id, filters, searched: searchColumns },
  };
}

function describeSoftDeletion({ table: { deletionMarker } }: Entity): string {
  return deletionMarker === undefined ? "" : ` Deleted rows count only if ${deletionMarker} is in a filter.`;
}

function formatColumnAlternatives(names: string[]): string {
  const listedNames = names.length > MAX_LISTED_COLUMNS + 1 ? [...names.slice(0, MAX_LISTED_COLUMNS), "others"] : names;
  return formatEnumeration(listedNames, "or");
}
