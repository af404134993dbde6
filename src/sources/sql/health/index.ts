import path from "node:path";
import { getOwnProperty } from "../../../json/values.js";
import type { HealthCheckResult, HealthIssue } from "../../../model/health.js";
import {
  type DatabaseContents,
  DatabaseError,
  getConnectionUrl,
  getQueryDisabledReason,
  type Session,
  type SqlBinding,
  type SqlConnection,
  type Table,
} from "../../../runtime/backends/sql/index.js";
import { createInvalidVariablesIssue } from "../../health-issues.js";
import type { CheckContext } from "../../plugin.js";
import type { DatabaseConfig } from "../config.js";
import { normalizeTables } from "../normalize-tables.js";
import { getDialect } from "../registry.js";
import { type DatabaseSchema, formatObjectId, type IntrospectedTable } from "../schema.js";
import {
  createConnectionIssue,
  createUrlTemplate,
  createWrongDatabaseIssue,
  hasUnencodedPassword,
} from "./connection.js";
import { createPrivilegeIssue, findUnreadableObjects } from "./privileges.js";
import { diffTables } from "./table-diff.js";

type DatabaseTarget = CheckContext<DatabaseConfig, SqlConnection, SqlBinding>;

const createFailedResult = (issue: HealthIssue): HealthCheckResult => ({ issues: [issue], passed: [], notes: [] });

/** Checks the database URL, the credentials, the tables and the account's SELECT privileges. */
export async function checkDatabase(target: DatabaseTarget): Promise<HealthCheckResult> {
  const { settings, connection } = target;
  const dialect = getDialect(connection);
  const change = { variable: connection.urlVariable, value: createUrlTemplate(connection) };
  let url: string;
  try {
    url = getConnectionUrl(dialect, target);
  } catch (error) {
    return createFailedResult(createInvalidVariablesIssue(error, settings, { [change.variable]: change.value }));
  }
  if (hasUnencodedPassword(url)) {
    const message = `The password in ${change.variable} contains an unencoded "/". Encode it as %2F.`;
    return createFailedResult({ kind: "variable", message, changes: [change] });
  }
  const { driver } = await dialect.loadDriver();
  const { projectDirectory: baseDirectory, queryTimeoutMs: timeoutMs } = settings;
  let session: Session | undefined;
  try {
    session = await driver.connect({ url, baseDirectory, timeoutMs });
    return await checkTables(target, url, session);
  } catch (error) {
    if (!(error instanceof DatabaseError)) throw error;
    return createFailedResult(createConnectionIssue(error, url, connection));
  } finally {
    await session?.close();
  }
}

async function checkTables(target: DatabaseTarget, url: string, session: Session): Promise<HealthCheckResult> {
  const { name, settings, connection, tools } = target;
  const contents = target.contents.metadata as DatabaseContents;
  const { schemas } = target.config;
  const indexTables = (tables: IntrospectedTable[]): Record<string, Table> =>
    Object.fromEntries(
      tables
        .filter(({ schema }) => !schemas || !schema || schemas.includes(schema))
        .map((table) => [formatObjectId(table), table]),
    );
  const recordedTables = indexTables((JSON.parse(String(target.documents[0]?.bytes)) as DatabaseSchema).tables);
  const dialect = getDialect(connection);
  const { driver } = await dialect.loadDriver();
  const privileges = await driver.getPrivileges(session);
  const file = driver.resolveFile?.(url, settings.projectDirectory);
  const database = await (await dialect.loadReader()).openDatabase(file ?? url, schemas);
  await database.close();
  const liveTables = indexTables(normalizeTables(database.tables, dialect));
  const commonTables = Object.entries(contents.tables).flatMap(([id, table]): [string, Table][] => {
    const liveColumnNames = getOwnProperty(liveTables, id)?.columns.map((column) => column.name);
    const columns = table.columns.filter((column) => liveColumnNames?.includes(column.name));
    return columns.length > 0 ? [[id, { ...table, columns }]] : [];
  });
  if (commonTables.length === 0) return createFailedResult(createWrongDatabaseIssue(url, connection));

  const report: HealthCheckResult = { issues: [], passed: ["The database connection succeeded."], notes: [] };
  const details = diffTables(contents.tables, recordedTables, liveTables);
  if (details.length === 0)
    report.passed.push(`The tables that the tools use (${commonTables.length}) match the source.`);
  else report.issues.push(createSchemaIssue(target, file, details));
  // With `caller.role`, privileges come from each caller's role and not from the account.
  const requiresPrivileges = dialect.isServer && connection.caller?.role === undefined;
  const unreadableNames = requiresPrivileges
    ? await findUnreadableObjects(commonTables, session, driver, settings.queryTimeoutMs)
    : [];
  if (unreadableNames.length > 0) report.issues.push(createPrivilegeIssue(target, commonTables, unreadableNames));
  const guardedTool = tools.find((tool) => tool.source === name && tool.isGuarded);
  const disabledReason = guardedTool && getQueryDisabledReason(privileges, contents);
  if (disabledReason) report.notes.push(`${guardedTool.name} is disabled: ${disabledReason}.`);
  return report;
}

function createSchemaIssue(
  { name, settings, config, connection }: DatabaseTarget,
  file: string | undefined,
  details: string[],
): HealthIssue {
  const spec = file
    ? path.relative(settings.projectDirectory ?? "", file).replaceAll(path.sep, "/")
    : `\${${connection.urlVariable}}`;
  return {
    kind: "schema",
    message: "The database schema differs from the source. Migrate the database, or regenerate from it.",
    details,
    changes: spec === config.spec ? [] : [{ setting: ["sources", name, "spec"], value: spec }],
    requiresGeneration: true,
  };
}
