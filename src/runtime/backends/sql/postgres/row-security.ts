import type { CallerRules } from "../../../../model/identity.js";
import { type Caller, requireClaim } from "../../../caller.js";
import { CallRejectedError, ToolError } from "../../../errors.js";
import type { IdentityScope, RunStatement } from "../driver.js";
import { bindParameter, type Fragment, joinFragments, quoteQualifiedName, sql } from "../fragment.js";
import type { QualifiedName, Table } from "../schema.js";
import { POSTGRES_INFO } from "./info.js";

function buildOidLookup(table: QualifiedName): Fragment {
  return sql`to_regclass(${bindParameter(quoteQualifiedName(table, POSTGRES_INFO.quoteIdentifier))})`;
}

/** A view may run as its owner or as the invoker, so any underlying table with row-level security counts. */
export async function hasRowSecurity(
  table: QualifiedName & Pick<Table, "isView">,
  runStatement: RunStatement,
): Promise<boolean> {
  const statement = table.isView
    ? sql`WITH RECURSIVE sources(oid) AS (
        SELECT ${buildOidLookup(table)}::oid
        UNION SELECT d.refobjid FROM sources JOIN pg_catalog.pg_rewrite r ON r.ev_class = sources.oid
          JOIN pg_catalog.pg_depend d ON d.classid = 'pg_rewrite'::regclass AND d.objid = r.oid AND d.refclassid = 'pg_class'::regclass)
      SELECT bool_or(relrowsecurity) FROM sources JOIN pg_catalog.pg_class USING (oid)`
    : sql`SELECT row_security_active(${buildOidLookup(table)}::oid)`;
  return (await runStatement(statement)).rows[0]?.[0] === true;
}

export function buildChangedRowCounter(table: QualifiedName): Fragment {
  return sql`COALESCE(pg_stat_get_xact_tuples_deleted(${buildOidLookup(table)}) + pg_stat_get_xact_tuples_updated(${buildOidLookup(table)}), 0)`;
}

/** Sets the role and settings of `caller` for row-level security. They apply to the current transaction only. */
export async function assumeIdentity(
  { role, settings = {} }: CallerRules,
  caller: Caller | undefined,
  { tables, runStatement }: IdentityScope,
): Promise<void> {
  const claims = [...Object.entries(settings), ...(role === undefined ? [] : [["role", role] as const])];

  // PostgreSQL treats the role "none" as a reset to the session user.
  if (role !== undefined && requireClaim(caller, role) === "none")
    throw new CallRejectedError("denied", `Invalid claim ${role}: none is not a database role.`);
  const assignments = claims.map(
    ([name, claim]) => sql`set_config(${bindParameter(name)}, ${bindParameter(requireClaim(caller, claim))}, true)`,
  );
  const tableNames = Object.values(tables).map(({ name }) => name);
  // Superusers and table owners silently bypass policies, so check that row-level security is active.
  const exemptTableQuery = sql`(SELECT min(relname::text) FROM pg_class WHERE relrowsecurity AND NOT row_security_active(oid)
    AND relname IN (SELECT json_array_elements_text(${bindParameter(JSON.stringify(tableNames))}::json)))`;
  const { rows } = await runStatement(
    sql`SELECT ${role === undefined ? exemptTableQuery : "NULL"}, ${joinFragments(assignments, ", ")}`,
  );
  if (typeof rows[0]?.[0] !== "string") return;
  const cause = `Call not executed: the database account is exempt from the row-level security of ${rows[0][0]}.`;
  throw new ToolError(
    `${cause} The server operator must use an account that is neither a superuser nor the table owner.`,
  );
}
