import { deduplicate } from "../../json/values.js";
import type { Access } from "../../model/access.js";
import type { Plan } from "../../model/plan.js";
import { isEffectAllowed } from "../../plan/access.js";
import { type DatabaseContents, type QualifiedName, quoteQualifiedName } from "../../runtime/backends/sql/index.js";
import type { SourceSetup } from "../plugin.js";
import type { SqlSource } from "./plan.js";
import { getDialect } from "./registry.js";

/** The lowest limit on user names among the dialects. */
const MAX_ACCOUNT_CHARS = 32;

const README_SECTION = `## The database account

\`query_database\` runs a SELECT statement that a model writes. It is enabled only if the account is not a superuser and
cannot read any hidden column or table. Otherwise the log gives the reason. The grants script in this directory creates
such an account.`;

export function describeSetup(source: SqlSource, { sources, access }: Plan): SourceSetup {
  const { dialect, urlVariable, file } = source.connection;
  if (!getDialect(source.connection).isServer) {
    const hint = `The database file is ${file}, relative to the project directory, unless ${urlVariable} is set.`;
    return { ignoredPaths: ["/data/"], hints: file ? [hint] : [] };
  }
  const serverCount = (sources as SqlSource[]).filter(
    ({ connection }) => connection.kind === "sql" && getDialect(connection).isServer,
  ).length;
  const path = serverCount === 1 ? "grants.sql" : `grants.${source.name}.sql`;
  const template = `src/sources/sql/${dialect}/grants.sql.hbs`;
  const files = [{ path, template, context: buildGrantContext(source, access) }];
  const hint =
    "query_database requires a non-superuser account with no access to hidden data. See the project's grants script.";
  return { readmeSection: README_SECTION, hints: [hint], files };
}

/** Returns the template values of a script that creates a least-privilege account for the tools. */
function buildGrantContext(source: SqlSource, access: Access): object {
  const { tables, hidden: hiddenObjects, functions } = source.metadata as DatabaseContents;
  const { quoteIdentifier } = getDialect(source.connection);
  const quoteName = (name: QualifiedName): string => quoteQualifiedName(name, quoteIdentifier);
  const restrictedTables = new Set(hiddenObjects.map(quoteName));
  const writePrivileges = collectWritePrivileges(source, access);
  const grants = Object.entries(tables).map(([id, table]) => {
    const name = quoteName(table);
    const columnNames = table.columns.map((column) => quoteIdentifier(column.name)).join(", ");
    const privileges = ["SELECT", ...[...(writePrivileges.get(id) ?? [])].sort()].map((privilege) =>
      privilege !== "DELETE" && restrictedTables.has(name) ? `${privilege} (${columnNames})` : privilege,
    );
    return { table: name, privileges: privileges.join(", ") };
  });
  const accountPrefix = source.name.toLowerCase().replaceAll("-", "_");
  const schemas = deduplicate([...Object.values(tables), ...functions].flatMap(({ schema }) => schema ?? []));
  return {
    account: `${accountPrefix.slice(0, MAX_ACCOUNT_CHARS - 4)}_mcp`,
    access,
    urlVariable: source.connection.urlVariable,
    grants,
    schemas: schemas.map(quoteIdentifier),
    functions: functions.map((storedFunction) => ({ ...storedFunction, name: quoteName(storedFunction) })),
    canWrite: writePrivileges.size > 0,
    hasHiddenObjects: hiddenObjects.length > 0,
  };
}

/** Returns the privileges other than SELECT that `access` requires, by table. Locking a row requires UPDATE. */
function collectWritePrivileges({ operations }: SqlSource, access: Access): Map<string, Set<string>> {
  const writePrivileges = new Map<string, Set<string>>();
  const addPrivileges = (table: string, ...privileges: string[]): void => {
    writePrivileges.set(table, new Set([...(writePrivileges.get(table) ?? []), ...privileges]));
  };
  for (const { binding, effect } of Object.values(operations)) {
    if (!isEffectAllowed(access, effect)) continue;
    if (binding.action === "delete") addPrivileges(binding.table, "UPDATE", "DELETE");
    if (binding.action !== "insert" && binding.action !== "update") continue;
    addPrivileges(binding.table, binding.action.toUpperCase());
    for (const { table } of Object.values(binding.added)) addPrivileges(table, "INSERT");
    for (const { table } of Object.values(binding.removed)) addPrivileges(table, "UPDATE", "DELETE");
  }
  return writePrivileges;
}
