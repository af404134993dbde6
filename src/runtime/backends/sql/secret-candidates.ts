import { getOwnProperty, type JsonObject } from "../../../json/values.js";
import { SECRET_NAME_HINT_PATTERN } from "../../../language/secret-context.js";
import type { SourceContents, Visibility } from "../../../model/plan.js";
import { mergeVisibility } from "../../../plan/operations.js";
import { canHoldSecret } from "../../../secrets/field-names.js";
import { SECRET_PREFILTER_PATTERN } from "../../../secrets/formats.js";
import { POSITIONAL_HINT_PATTERN } from "../../results/secrets/positional.js";
import { SEPARATOR_HINT_PATTERN } from "../../results/secrets/text.js";
import { type Fragment, joinFragments, joinWithOr, sql } from "./fragment.js";
import { type Column, canHoldText, type DatabaseContents, isNumericColumn } from "./schema.js";
import type { TableClient } from "./table-client.js";

/** Describes the values of a column that may be redacted in results. */
export interface SecretCandidates {
  /** Matches every row whose value is hidden. False positives are allowed. */
  condition: Fragment;
  /** Other columns that affect redaction, such as the name column of a name-value table. */
  siblings: Column[];
  /** True if redaction depends only on the value, so that it applies under any column alias. */
  isSelfContained?: boolean;
}

/** Converts a prefilter regex of `redactFields` to a pattern for lowercase text that every dialect supports. */
const convertToPortablePattern = (source: string): string =>
  source
    .replaceAll("\\S", "[^ ]")
    .toLowerCase()
    // Bounded repetition is slow in PostgreSQL, and unbounded repetition matches a superset.
    .replace(/\{0,\d+\}/g, "*")
    .replaceAll("\\b", "([^a-z]|$)")
    .replaceAll("[\\w", "[a-z0-9_")
    .replaceAll("\\d", "[0-9]")
    .replaceAll("\\w", "[a-z0-9_]");
const NAME_PATTERN = convertToPortablePattern(SECRET_NAME_HINT_PATTERN.source);
const SEPARATOR_PATTERN = convertToPortablePattern(`${SEPARATOR_HINT_PATTERN.source}|\\[`);
/** The last alternative is "-----BEGIN" in base64. */
const FORMAT_PATTERN = convertToPortablePattern(`${SECRET_PREFILTER_PATTERN.source}|LS0tLS1CRUdJTi`);
const POSITION_PATTERN = convertToPortablePattern(POSITIONAL_HINT_PATTERN.source.replace(/\{[12],\d+\}/g, "+"));
/** Matches every secret format. Tested first, because PostgreSQL runs it ten times faster than `FORMAT_PATTERN`. */
const FORMAT_PREFILTER = ":[^ ]*@|-----|[a-z0-9_.~+/=,$-]{16}";
/** The literal prefix of each alternative in `SECRET_NAME_HINT_PATTERN`. */
const NAME_PREFIXES = SECRET_NAME_HINT_PATTERN.source
  .split("|")
  .map((hint) => /^(?:[a-z"](?![?*{]))*/.exec(hint)?.[0] ?? "");
const SAMPLE_TEXT = "Zq7xK2mP9vL4wR8tB5nC";
const SAMPLE_NUMBER = 4821;

/** Merges the `hide` rules of all operations on `tableId` with the `show` rules of the source and its columns. */
export function getTableVisibility(tableId: string, source: SourceContents): Visibility {
  const operations = Object.values(source.operations).filter(
    ({ binding }) => "table" in binding && binding.table === tableId,
  );
  const columns = getOwnProperty((source.metadata as DatabaseContents).tables, tableId)?.columns ?? [];
  const shownColumnNames = columns.filter(({ isShown }) => isShown).map(({ name }) => name);
  return {
    hide: mergeVisibility([source, ...operations].map(({ visibility }) => visibility))?.hide ?? [],
    show: [...(source.visibility?.show ?? []), ...shownColumnNames],
  };
}

/** Returns undefined if no value of `column` can be hidden. */
export function findSecretCandidates(table: TableClient, column: Column): SecretCandidates | undefined {
  const { name, kind } = column;
  const { visibility } = table;
  const { buildPatternMatch, dynamicTypes } = table.driver;
  const reference = table.formatReference(column);
  const notNullCondition = [`${reference} IS NOT NULL`];
  const hiddenNames = (visibility.hide ?? []).map((path) => path.slice(path.lastIndexOf(".") + 1).toLowerCase());
  if (hiddenNames.includes(name.toLowerCase())) return { condition: notNullCondition, siblings: [] };
  if (column.isShown) return undefined;
  const isText = canHoldText(column) || kind === "other" || (kind === "binary" && dynamicTypes);
  // Bytes are returned as base64, in which `redactFields` detects private keys.
  const bytesExpression = dynamicTypes ? table.driver.castToText(reference) : reference;
  const pemConditions =
    /^(binary|any)$/.test(kind) && !column.isArray ? [sql`${bytesExpression} LIKE '%-----BEGIN %'`] : [];
  if (!(isText || kind === "uuid" || isNumericColumn(column)) || column.values)
    return pemConditions[0] && { condition: pemConditions[0], siblings: [] };

  // Probe `redactFields` with sample rows to find the relevant siblings, instead of duplicating its rules.
  const sampleValue = isNumericColumn(column) ? SAMPLE_NUMBER : SAMPLE_TEXT;
  const isHiddenWithSibling = (sibling: JsonObject): boolean =>
    !(name in table.redactRow({ ...sibling, [name]: sampleValue }, { show: visibility.show }));
  if (isHiddenWithSibling({}) || (isText && canHoldSecret(name))) return { condition: notNullCondition, siblings: [] };
  const hasSiblingRules = isHiddenWithSibling({ "field name": "password" });
  const otherColumns = hasSiblingRules ? table.definition.columns.filter((sibling) => sibling !== column) : [];
  const flagColumns = otherColumns.filter((sibling) => isHiddenWithSibling({ [sibling.name]: true }));
  const labelColumns = otherColumns.filter(
    (sibling) => /^(text|any)$/.test(sibling.kind) && isHiddenWithSibling({ [sibling.name]: "db_password" }),
  );
  const conditions = [
    ...pemConditions,
    ...flagColumns.map((flag) => buildPatternMatch(table.formatSelectExpression(flag), "^(1|true)$")),
    ...labelColumns.map((label) => buildPatternMatch(table.formatSelectExpression(label), NAME_PATTERN)),
  ];
  if (isText) {
    const expression = table.formatSelectExpression(column);
    const buildMatch = (pattern: string): Fragment => buildPatternMatch(expression, pattern);
    const nameConditions = [
      column.isArray ? undefined : buildMatch(SEPARATOR_PATTERN),
      hiddenNames.length > 0 ? undefined : table.driver.buildContainsAny?.(expression, NAME_PREFIXES),
      buildMatch([NAME_PATTERN, ...hiddenNames.map((hiddenName) => hiddenName.replace(/\W/g, "."))].join("|")),
    ].filter((condition) => condition !== undefined);
    conditions.push(
      sql`(${joinFragments(nameConditions, " AND ")})`,
      sql`(${buildMatch(FORMAT_PREFILTER)} AND ${buildMatch(FORMAT_PATTERN)})`,
      buildMatch(POSITION_PATTERN),
    );
  }
  const siblings = [...flagColumns, ...labelColumns];
  const isSelfContained = /^(text|json)$/.test(kind) && !column.isBytes && siblings.length + hiddenNames.length === 0;
  return conditions.length > 0 ? { condition: joinWithOr(conditions), siblings, isSelfContained } : undefined;
}
