import { InputError } from "../../errors/input-error.js";
import type { Dialect } from "./dialect.js";
import { mysqlDialect } from "./mysql/dialect.js";
import { postgresDialect } from "./postgres/dialect.js";
import { sqliteDialect } from "./sqlite/dialect.js";

const REGISTRY = [postgresDialect, mysqlDialect, sqliteDialect];

export const DIALECTS: Dialect[] = REGISTRY;
export const DIALECT_NAMES = REGISTRY.map(({ name }) => name);
export type DialectName = (typeof DIALECT_NAMES)[number];

export function getDialect({ dialect: name }: { dialect: string }): Dialect {
  const dialect = DIALECTS.find((candidate) => candidate.name === name);
  if (!dialect) throw new InputError("invalid_project", `Unsupported SQL dialect "${name}". Upgrade mcpgen.`);
  return dialect;
}
