import { memoize } from "../../../cache/memoize.js";
import { getOwnProperty, type Json, type JsonObject } from "../../../json/values.js";
import type { RowOwner } from "../../../model/identity.js";
import type { Backend, BackendOptions, OperationCall, OperationResponse } from "../../backend.js";
import type { Caller } from "../../caller.js";
import { ToolError } from "../../errors.js";
import type { SqlBinding } from "./bindings.js";
import { getConnectionUrl } from "./connection-url.js";
import { explainRejection, RejectedWriteError } from "./constraints.js";
import { describeTables } from "./describe.js";
import { type AccountPrivileges, DatabaseError, type Driver, type Session } from "./driver.js";
import { convertDatabaseError, type TransactionOutcome } from "./errors.js";
import { createResponse, executeOperation } from "./execute-operation.js";
import { compileStatement, type Parameter } from "./fragment.js";
import { SessionPool } from "./pool.js";
import { getQueryDisabledReason } from "./privileges.js";
import { runCallerQuery } from "./raw-query.js";
import { createRowOwnership } from "./row-ownership.js";
import type { DatabaseContents, SqlConnection } from "./schema.js";
import { getTableVisibility } from "./secret-candidates.js";
import { runStatements } from "./session.js";
import { type QueryScope, TableClient } from "./table-client.js";

const GRANTS_HINT = "To enable it, the server operator must use the account created by the project's grants script.";
const INVALID_UTF8_NOTE =
  "The character \ufffd may replace stored bytes that are not UTF-8. Use hex() in query_database to read them.";

export function createSqlBackend(options: BackendOptions, driver: Driver): Backend {
  const { contents, settings } = options;
  const connection = options.connection as SqlConnection;
  const database = contents.metadata as DatabaseContents;
  const timeoutMs = settings.queryTimeoutMs;
  const sessionOptions = { baseDirectory: settings.projectDirectory, timeoutMs, canWrite: settings.access !== "read" };
  const openSession = (): Promise<Session> =>
    driver.connect({ ...sessionOptions, url: getConnectionUrl(driver, options) });
  const pool = new SessionPool(openSession, timeoutMs);
  const callerRules = connection.caller ?? {};
  const hasIdentity = (callerRules.role ?? callerRules.settings) !== undefined;
  if (hasIdentity && !driver.assumeIdentity)
    throw new Error(`${connection.dialect} does not support caller.role or caller.settings.`);
  const getVisibility = memoize((tableId: string) => getTableVisibility(tableId, contents));

  /** The tables of the returned scope are restricted to the rows of `caller`. */
  function createScope(
    caller: Caller | undefined,
    sendStatement: Session["runStatement"],
    shouldCachePlan = false,
  ): QueryScope {
    const clients = new Map<string, TableClient>();
    const scope: QueryScope = {
      driver,
      tables: database.tables,
      getVisibility,
      getTable(tableId) {
        const definition = getOwnProperty(database.tables, tableId);
        if (!definition) throw new ToolError(`The table ${tableId} is excluded by the server configuration.`);
        const table = clients.get(tableId) ?? new TableClient(tableId, definition, scope);
        if (callerRules.owners)
          table.ownership ??= createRowOwnership(
            table,
            getOwnProperty(callerRules.owners, tableId) as RowOwner,
            caller,
          );
        clients.set(tableId, table);
        return table;
      },
      runStatement(fragment, maxRows) {
        const { text, values } = compileStatement(fragment, driver.formatPlaceholder);
        return sendStatement({ text, values, maxRows, shouldCachePlan });
      },
    };
    return scope;
  }

  function formatDisabledReason(privileges: AccountPrivileges): string | undefined {
    const reason = getQueryDisabledReason(privileges, database);
    return reason && `${reason}. ${GRANTS_HINT}`;
  }

  /** Checks privileges on every call, because grants can change. Closes `session` to discard state that `text` set. */
  async function runGuardedQuery(text: string, session: Session, scope: QueryScope): Promise<OperationResponse> {
    try {
      const privileges = await driver.getPrivileges(session);
      const disabledReason = formatDisabledReason(privileges);
      if (disabledReason) throw new ToolError(`This tool is disabled: ${disabledReason} Use the other tools.`);
      await runStatements(session, driver.getBeginStatements("read", timeoutMs));
      return await runCallerQuery(text, { session, scope, privileges, contents: database });
    } finally {
      await session.close();
    }
  }

  async function executeCall({ operation, inputs, signal, caller }: OperationCall): Promise<OperationResponse> {
    const binding = operation.binding as SqlBinding;
    if (binding.action === "describe") return createResponse(describeTables(database, inputs));

    const mode = operation.effect === "read" ? "read" : "write";
    let outcome = (mode === "read" ? "read" : "undone") as TransactionOutcome;

    const runTransaction = async (session: Session): Promise<OperationResponse> => {
      // A lookup by key is a single SELECT, so a transaction would only add two round trips.
      const isSingleSelect = binding.action === "get" && !hasIdentity && !session.isPooled;
      const scope = createScope(caller, (statement) => session.runStatement(statement), isSingleSelect);
      if (binding.action === "query") return runGuardedQuery(String(inputs.sql), session, scope);
      const beginTransaction = async (statements: string[]): Promise<void> => {
        await runStatements(session, statements);
        if (hasIdentity) await driver.assumeIdentity?.(callerRules, caller, scope);
      };
      const rollBackTransaction = (): Promise<unknown> =>
        session.runStatement({ text: "ROLLBACK" }).catch(() => session.close());
      const beginStatements = isSingleSelect ? [] : driver.getBeginStatements(mode, timeoutMs);
      if (beginStatements.length === 0) return executeOperation(binding, inputs, scope);
      try {
        await beginTransaction(beginStatements);
        const response = await executeOperation(binding, inputs, scope);
        if (mode === "write") outcome = "unknown";
        if (session.isOpen || mode === "write") await session.runStatement({ text: "COMMIT" });
        return response;
      } catch (error) {
        await rollBackTransaction();
        const hasServerResponse = error instanceof DatabaseError && error.kind !== "lost" && error.kind !== "timeout";
        if (outcome === "unknown" && hasServerResponse) outcome = "undone";
        if (!(error instanceof RejectedWriteError)) throw error;
        // `explainRejection` reads rows, so it must also run with the caller's identity.
        const explainedError = await beginTransaction(driver.getBeginStatements("read", timeoutMs))
          .then(() => explainRejection(error))
          .catch(() => error.databaseError);
        await rollBackTransaction();
        throw explainedError;
      }
    };

    try {
      const response = await pool.runWithSession(runTransaction, signal, () => outcome !== "unknown");
      const isLossy = driver.dynamicTypes && JSON.stringify(response.payload).includes("\ufffd");
      return isLossy ? { ...response, notes: [...(response.notes ?? []), INVALID_UTF8_NOTE] } : response;
    } catch (error) {
      throw error instanceof DatabaseError ? convertDatabaseError(error, outcome) : error;
    }
  }

  /** Collects the statements of a call by running it against a stub that returns one empty row for each. */
  async function previewRequest({ operation, inputs, caller }: OperationCall): Promise<JsonObject> {
    const binding = operation.binding as SqlBinding;
    if (binding.action === "describe" || binding.action === "query") return { sql: (inputs.sql ?? null) as Json };
    const statements: JsonObject[] = [];
    const scope = createScope(caller, async ({ text, values = [] }) => {
      statements.push({ sql: text, parameters: values.map(formatParameter) });
      return { columns: [], rows: [[]] };
    });
    await executeOperation(binding, inputs, scope);
    return { statements };
  }

  const getDisabledReason = async (signal: AbortSignal): Promise<string | undefined> =>
    formatDisabledReason(await pool.runWithSession(driver.getPrivileges, signal, () => true));
  return { ...contents, executeCall, previewRequest, getDisabledReason };
}

function formatParameter(value: Parameter): string | number | null {
  return Buffer.isBuffer(value) ? `(${value.length} bytes)` : typeof value === "bigint" ? String(value) : value;
}
