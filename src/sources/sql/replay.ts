import { formatLocation } from "../../errors/diagnostics.js";
import { InputError } from "../../errors/input-error.js";
import type { Diagnostic } from "../../model/diagnostic.js";
import { DatabaseError, runWithTimeout, type Session } from "../../runtime/backends/sql/index.js";
import { INTROSPECTION_TIMEOUT_MS } from "./schema.js";
import { findOptionalClauses, type OptionalClause } from "./script/optional-clauses.js";
import { createSkippedStatementDiagnostic, formatStatementTitle, type ScriptStatement } from "./script/statements.js";
import type { SqlSyntax } from "./syntax.js";

/** Runs `statement` in an embedded engine. Returns a diagnostic if the engine rejects it. */
export async function replayStatement(session: Session, statement: ScriptStatement): Promise<Diagnostic | undefined> {
  try {
    await runWithTimeout(session, () => session.runStatement({ text: statement.text }), INTROSPECTION_TIMEOUT_MS);
    return undefined;
  } catch (error) {
    if (!(error instanceof DatabaseError)) throw error;
    if (session.isOpen) return createSkippedStatementDiagnostic(statement, error.message);
    throw new InputError(
      "invalid_input",
      `${formatLocation(statement.location)}: statement execution was aborted. ${error.message}`,
    );
  }
}

/** Matches errors about an object that the application or hosting platform defines outside the script. */
const UNDEFINED_OBJECT_PATTERN =
  /does not exist|^no such (collation|function)|no default operator class|no unique constraint|^unrecognized parameter/;

export function isMissingDependencyError({ leadingKeywords }: ScriptStatement, { cause }: Diagnostic): boolean {
  return /^(CREATE (\w+ )?|ALTER )TABLE /.test(leadingKeywords) && UNDEFINED_OBJECT_PATTERN.test(cause);
}

/**
 * Runs a CREATE TABLE or ALTER TABLE with every optional clause that the engine accepts, and returns a warning for each
 * omitted clause. `failure` is set if the statement fails even without them. `getReplacement` returns the SQL that
 * replaces an omitted clause.
 */
export async function replayWithoutUnsupportedClauses(
  session: Session,
  statement: ScriptStatement,
  syntax: SqlSyntax,
  getReplacement: (clause: string) => string = () => "",
): Promise<{ warnings: Diagnostic[]; failure?: Diagnostic }> {
  const omitClause = (text: string, clause: OptionalClause): string =>
    `${text.slice(0, clause.start)} ${getReplacement(clause.text)} ${text.slice(clause.end)}`;
  const replayWithoutClauses = (clauses: OptionalClause[]): Promise<Diagnostic | undefined> =>
    replayStatement(session, { ...statement, text: clauses.reduceRight(omitClause, statement.text) });
  const dryRunWithoutClauses = async (clauses: OptionalClause[]): Promise<Diagnostic | undefined> => {
    await session.runStatement({ text: "BEGIN" });
    const failure = await replayWithoutClauses(clauses);
    await session.runStatement({ text: "ROLLBACK" });
    return failure;
  };
  const clauses = findOptionalClauses(statement.text, syntax);
  const baseFailure = await dryRunWithoutClauses(clauses);
  if (baseFailure) return { warnings: [], failure: baseFailure };
  let omittedClauses = clauses;
  const warnings: Diagnostic[] = [];
  for (const clause of clauses) {
    const otherClauses = omittedClauses.filter((otherClause) => otherClause !== clause);
    const failure = await dryRunWithoutClauses(otherClauses);
    if (!failure) omittedClauses = otherClauses;
    else {
      const excerpt = clause.text.replace(/\s+/g, " ").slice(0, 80);
      const cause = `${formatStatementTitle(statement)}: cannot validate ${excerpt}: ${failure.cause}`;
      warnings.push({ location: statement.location, cause });
    }
  }
  return { warnings, failure: await replayWithoutClauses(omittedClauses) };
}
