import type { Diagnostic } from "../../../model/diagnostic.js";
import type { Session } from "../../../runtime/backends/sql/index.js";
import { driver } from "../../../runtime/backends/sql/postgres/driver.js";
import { isMissingDependencyError, replayStatement, replayWithoutUnsupportedClauses } from "../replay.js";
import type { ScriptStatement } from "../script/statements.js";
import { POSTGRES_SYNTAX } from "./syntax.js";

const MAX_STUB_COUNT = 20;
/** Defines a function, which is never called, that wraps an unsupported clause as a column default of any type. */
const DEFINE_UNKNOWN_CLAUSE_SQL = `DO $$
  DECLARE target regtype;
  BEGIN
    CREATE OR REPLACE FUNCTION pg_catalog.unknown_clause(text) RETURNS text LANGUAGE sql VOLATILE AS 'SELECT NULL::text';
    FOR target IN
      SELECT oid FROM pg_type t WHERE typtype IN ('b', 'c', 'e', 'r') AND typcategory <> 'S'
        AND (typnamespace <> 'pg_catalog'::regnamespace OR typtype <> 'c') AND typnamespace <> 'information_schema'::regnamespace
        AND NOT EXISTS (SELECT FROM pg_type e WHERE e.oid = t.typelem AND e.typtype IN ('c', 'p'))
        AND NOT EXISTS (SELECT FROM pg_class WHERE oid = t.typrelid AND relkind <> 'c')
        AND NOT EXISTS (SELECT FROM pg_cast WHERE castsource = 'text'::regtype AND casttarget = t.oid)
    LOOP
      EXECUTE format('CREATE CAST (text AS %s) WITH INOUT AS ASSIGNMENT', target);
    END LOOP;
  END $$`;

/** Stubs undefined roles, schemas and types, and omits unresolvable clauses, so that the table is still created. */
export async function replayWithStubs(session: Session, originalStatement: ScriptStatement): Promise<Diagnostic[]> {
  const warnings: Diagnostic[] = [];
  let statement = originalStatement;
  for (let attempt = 0; ; attempt++) {
    let failure = await replayStatement(session, statement);
    if (!failure || failure.cause === 'schema "public" already exists.') return warnings;
    if (attempt >= MAX_STUB_COUNT) return [failure];
    let retryText = await createStub(session, statement, failure, warnings);
    if (retryText === undefined && isMissingDependencyError(statement, failure)) {
      await session.runStatement({ text: DEFINE_UNKNOWN_CLAUSE_SQL });
      const result = await replayWithoutUnsupportedClauses(session, statement, POSTGRES_SYNTAX, wrapUnknownClause);
      if (!result.failure) return [...warnings, ...result.warnings];
      failure = result.failure;
      retryText = await createStub(session, statement, failure, warnings);
    }
    if (retryText === undefined) return [failure];
    statement = { ...statement, text: retryText };
  }
}

/** Creates the missing role, schema or type in `cause`. Returns the SQL to retry, if a retry can succeed. */
async function createStub(
  session: Session,
  statement: ScriptStatement,
  { cause }: Diagnostic,
  warnings: Diagnostic[],
): Promise<string | undefined> {
  const [, objectType, name = ""] = /^(role|type|schema) "([\w.]+)" does not exist/.exec(cause) ?? [];
  const typeName = objectType === "type" ? name : /^type modifier is not allowed for type "([\w.]+)"/.exec(cause)?.[1];
  const retryText = typeName
    ? statement.text.replace(new RegExp(`(\\b${typeName.split(".").at(-1)}"?)\\s*\\([^()]*\\)`, "gi"), "$1")
    : statement.text;
  if (!objectType) return retryText === statement.text ? undefined : retryText;
  const createStatement = `CREATE ${objectType} ${name.split(".").map(driver.quoteIdentifier).join(".")}${typeName ? " AS (value text)" : ""}`;
  if (statement.leadingKeywords.startsWith("DROP ")) return undefined;
  if (await replayStatement(session, { ...statement, text: createStatement })) return undefined;
  if (typeName)
    warnings.push({ location: statement.location, cause: `Unknown type ${name}: its values are treated as text.` });
  return retryText;
}

/** Keeps a placeholder default for a DEFAULT or GENERATED clause, so that the column stays optional in an INSERT. */
function wrapUnknownClause(clause: string): string {
  const hasDefaultValue = /^(DEFAULT|GENERATED)\b/i.test(clause);
  return hasDefaultValue ? `DEFAULT pg_catalog.unknown_clause('${clause.replaceAll("'", "''")}')` : "";
}

/** Restores the original expression of a default created by `wrapUnknownClause`. */
export function unwrapUnknownClause<T extends { expression?: string; generated?: string }>(attribute: T): T {
  const [, keyword, expression] =
    /^\(?unknown_clause\('(DEFAULT|GENERATED)\s*(.*)'::text\)/is.exec(attribute.expression ?? "") ?? [];
  if (expression === undefined) return attribute;
  const generatedKind = keyword?.toUpperCase() === "GENERATED" ? "s" : "";
  return { ...attribute, expression: expression.replaceAll("''", "'"), generated: generatedKind };
}
