import type { HealthIssue } from "../../../model/health.js";
import {
  DatabaseError,
  type Driver,
  quoteQualifiedName,
  runStatements,
  type Session,
  type SqlConnection,
  type Table,
} from "../../../runtime/backends/sql/index.js";
import type { CheckContext } from "../../plugin.js";
import type { DatabaseConfig } from "../config.js";
import { createUrlTemplate } from "./connection.js";

/** Returns the tables and `table.column` names for which the account lacks SELECT. Fetches no rows. */
export async function findUnreadableObjects(
  tables: [string, Table][],
  session: Session,
  driver: Driver,
  timeoutMs: number,
): Promise<string[]> {
  async function canRead(table: Table, columns: Table["columns"]): Promise<boolean> {
    const names = columns.map(({ name }) => driver.quoteIdentifier(name)).join(", ");
    await runStatements(session, driver.getBeginStatements("read", timeoutMs));
    const text = `SELECT ${names} FROM ${quoteQualifiedName(table, driver.quoteIdentifier)} LIMIT 0`;
    const outcome = await session.runStatement({ text }).catch((error: unknown) => error);
    await session.runStatement({ text: "ROLLBACK" });
    return !(outcome instanceof DatabaseError && outcome.kind === "denied");
  }

  const unreadableNames: string[] = [];
  for (const [id, table] of tables) {
    if (await canRead(table, table.columns)) continue;
    const deniedColumns: string[] = [];
    for (const column of table.columns)
      if (!(await canRead(table, [column]))) deniedColumns.push(`${id}.${column.name}`);
    unreadableNames.push(...(deniedColumns.length === table.columns.length ? [id] : deniedColumns));
  }
  return unreadableNames;
}

export function createPrivilegeIssue(
  { name, config, connection }: CheckContext<DatabaseConfig, SqlConnection>,
  tables: [string, Table][],
  unreadableNames: string[],
): HealthIssue {
  if (tables.every(([id]) => unreadableNames.includes(id))) {
    return {
      kind: "credentials",
      message: `The account in ${connection.urlVariable} has no SELECT privilege on any table. Run the project's grants script and use its account.`,
      changes: [{ variable: connection.urlVariable, value: createUrlTemplate(connection) }],
    };
  }
  return {
    kind: "credentials",
    message: "The account lacks SELECT on tables or columns that the tools use. Grant SELECT, or add them to hide.",
    details: unreadableNames,
    changes: [{ setting: ["sources", name, "hide"], value: [...(config.hide ?? []), ...unreadableNames] }],
  };
}
