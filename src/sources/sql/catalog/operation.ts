import { omitIfEmpty, omitUndefined } from "../../../json/values.js";
import type { Input, Operation, OperationHints } from "../../../model/catalog.js";
import type { SourceLocation } from "../../../model/diagnostic.js";
import type { Schema } from "../../../model/schema.js";
import { type Column, findColumnByName, type SqlAction } from "../../../runtime/backends/sql/index.js";
import type { Dialect } from "../dialect.js";
import { buildColumnValueSchema } from "./column-schemas.js";
import type { Entity } from "./entities.js";
import type { SchemaVisibility } from "./visibility.js";

/** Shared by all operations of one database. */
export interface OperationContext {
  dialect: Dialect;
  location: SourceLocation;
  visibility: SchemaVisibility;
}

const VERB_DEFINITIONS = {
  get: { form: "fetch", effect: "read", statement: "SELECT", qualifier: " (by key)" },
  search: { form: "fetch", effect: "read", statement: "SELECT", qualifier: "" },
  count: { form: "fetch", effect: "read", statement: "SELECT", qualifier: " (grouped)" },
  create: { form: "submit", effect: "write", statement: "INSERT", qualifier: "" },
  update: { form: "patch", effect: "write", statement: "UPDATE", qualifier: "" },
  delete: { form: "remove", effect: "destructive", statement: "DELETE", qualifier: "" },
} as const;

type TableVerb = keyof typeof VERB_DEFINITIONS;

interface TableOperationDefinition extends Pick<OperationHints, "list" | "relations" | "lookup" | "rankBonus"> {
  inputs: Input[];
  inputHints?: OperationHints["inputs"];
  binding: SqlAction;
  /** Default: a row of the table. */
  output?: Schema;
  does: string;
  /** `instead` selects another operation of the same table. */
  avoid: { text: string; instead?: TableVerb }[];
  returns: string;
}

export function formatTableOperationId(verb: TableVerb, { id }: Entity): string {
  return `${VERB_DEFINITIONS[verb].statement} ${id}${VERB_DEFINITIONS[verb].qualifier}`;
}

export function createKeyInputs({ table }: Entity): Input[] {
  return table.key.map((name) => {
    const schema = buildColumnValueSchema(findColumnByName(table, name) as Column);
    return { key: name, name, role: "identifier", required: true, schema };
  });
}

export function createOptionInput(key: string, schema: Schema, isRequired = false): Input {
  return { key, name: key, role: "option", required: isRequired, schema };
}

/** Models the table as a collection resource, and a row as an item of that collection. */
export function createTableOperation(
  verb: TableVerb,
  entity: Entity,
  { location, visibility }: OperationContext,
  definition: TableOperationDefinition,
): Operation {
  const { id, table, noun, namespace } = entity;
  const { inputs, inputHints, binding, output = { $ref: id }, does, avoid, returns, ...hints } = definition;
  const { form, effect, statement } = VERB_DEFINITIONS[verb];
  const keys = inputs.filter(({ role }) => role === "identifier").map(({ key }) => key);
  const keyHints = keys.length === 1 ? keys.map((key) => [key, { refersTo: { resource: id, field: key } }]) : [];
  const avoidedUses = avoid.map(({ text, instead }) =>
    omitUndefined({ text, instead: instead && formatTableOperationId(instead, entity) }),
  );
  // The table comment only helps to select a table, so by-key operations omit it.
  const comment = keys.length === 0 ? table.comment : undefined;
  return omitUndefined({
    id: formatTableOperationId(verb, entity),
    // The tool name is transliterated, so the description preserves a non-ASCII table name.
    description: /[^ -~]/.test(id) ? `The table ${id}. ${comment ?? ""}`.trim() : comment,
    groups: [namespace ?? entity.pluralLabel, id],
    form,
    route: [{ text: id }, ...keys.map((key) => ({ input: key }))],
    inputs,
    // An update restores redacted values under a row lock.
    binding: { kind: "sql", ...binding, ...(verb === "update" && { restoresRedactedValues: true }) },
    output: { kind: "json", schema: output },
    hints: omitUndefined({
      ...hints,
      effect,
      description: { does, avoid: avoidedUses, returns },
      verb,
      noun,
      object: hints.list ? entity.pluralNoun : noun,
      inputs: { ...Object.fromEntries(keyHints), ...inputHints },
      requiredResources: omitIfEmpty(visibility.listViewDependencies(table)),
      displayLabels: [`${statement} ${id}`],
    }),
    location,
  });
}
