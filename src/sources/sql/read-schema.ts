import { statSync } from "node:fs";
import path from "node:path";
import { formatDiagnostic } from "../../errors/diagnostics.js";
import { InputError } from "../../errors/input-error.js";
import { DatabaseError } from "../../runtime/backends/sql/index.js";
import { getErrorMessage } from "../../runtime/index.js";
import { buildValidationStatement, parseNamedQuery } from "./catalog/named-queries.js";
import type { DatabaseConfig } from "./config.js";
import { normalizeTables } from "./normalize-tables.js";
import { DIALECTS } from "./registry.js";
import { type DatabaseSchema, formatObjectId, sortUniqueBy } from "./schema.js";
import { readSqlScripts } from "./script/files.js";
import { detectDatabaseSource, detectScriptDialect } from "./source-detection.js";

/** Reads the schema of a database or its scripts, and validates `config.queries`, which is under `configPath`. */
export async function readDatabaseSchema(
  config: DatabaseConfig & { spec: string },
  configPath: string[],
): Promise<DatabaseSchema> {
  const { spec } = config;
  const source = detectDatabaseSource(spec) ?? { form: "script" };
  const scripts = source.dialect ? undefined : readSqlScripts(spec);
  const dialect =
    source.dialect ?? DIALECTS.find(({ name }) => name === config.dialect) ?? detectScriptDialect(scripts ?? [], spec);
  // A password may contain any character, so everything up to the last `@` is removed.
  const displayName = source.form === "url" ? spec.replace(/(?<=\/\/).*@/, "").replace(/\?.*/, "") : spec;
  const reader = await dialect.loadReader();
  const databasePromise = scripts ? reader.openScripts(scripts) : reader.openDatabase(spec, config.schemas);
  const database = await databasePromise.catch((error) => {
    throw error instanceof DatabaseError
      ? new InputError("source_unavailable", `${displayName}: cannot read the database: ${error.message}`)
      : error;
  });
  try {
    const { diagnostics } = database;
    const tables = normalizeTables(database.tables, dialect);
    if (tables.length === 0) {
      const errorDetail =
        diagnostics[0] && ` First error (parsed as ${dialect.name}): ${formatDiagnostic(diagnostics[0])}`;
      throw new InputError("invalid_input", `${displayName}: no tables or views found.${errorDetail ?? ""}`);
    }
    const results: DatabaseSchema["results"] = {};
    for (const [name, query] of Object.entries(config.queries ?? {})) {
      const segments = parseNamedQuery(query, dialect, [...configPath, "queries", name]);
      const statement = buildValidationStatement(segments, dialect);
      results[statement.text] = await database.getResultColumns(statement).catch(getErrorMessage);
    }
    // A migration directory may contain INSERTs, but its database exists elsewhere, so it provides no data.
    const isDataScript = dialect.shouldLoadData === true && scripts !== undefined && !statSync(spec).isDirectory();
    const hasData = isDataScript && /^INSERT\s[^;]{1,2000}?\bVALUES\b/im.test(scripts[0]?.text ?? "");
    const name = path.basename(source.form === "url" ? displayName : path.resolve(spec));
    const functions = sortUniqueBy(
      database.functions,
      (storedFunction) => `${formatObjectId(storedFunction)} ${storedFunction.parameters.map(({ type }) => type)}`,
    );
    return {
      dialect: dialect.name,
      source: { name, form: source.form, hasData },
      tables,
      functions,
      results,
      diagnostics,
    };
  } finally {
    await database.close();
  }
}
