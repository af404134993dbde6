import { isUtf8 } from "node:buffer";
import { readdirSync, readFileSync, statSync } from "node:fs";
import path from "node:path";
import { InputError } from "../../../errors/input-error.js";
import { formatMegabytes, LIMITS } from "../../../errors/limits.js";
import { decodeText } from "../../../text/decoding.js";

export interface SqlScript {
  /** Path used in diagnostics, relative to the source's parent directory. */
  file: string;
  text: string;
  /** Invalid UTF-8 is tolerated only in comments and in skipped row data. */
  hasInvalidUtf8?: boolean;
}

/** The last alternative matches Flyway's undo scripts, which have a `U` prefix. */
const DOWN_MIGRATION_FILE_PATTERN =
  /(^|[/._-])(down|rollback|undo|revert)\.sql$|(^|\/)(down|revert|verify)\/|(^|\/)U[\d._]+__[^/]*$/i;
/** Matches the down section of a dbmate, goose or sql-migrate file. */
const DOWN_MIGRATION_SECTION_PATTERN =
  /^--\s*(migrate:down|\+goose\s+down|\+migrate\s+down)\b[\s\S]*?(?=^--\s*(migrate:|\+goose\s+|\+migrate\s+)up\b|$(?![\s\S]))/gim;

/** Reads one SQL file, or a directory's migrations in execution order. */
export function readSqlScripts(sourcePath: string): SqlScript[] {
  const isDirectory = statSync(sourcePath).isDirectory();
  const files = isDirectory ? listMigrationFiles(sourcePath).map((file) => path.join(sourcePath, file)) : [sourcePath];
  if (files.length === 0)
    throw new InputError(
      "invalid_input",
      `${sourcePath}: directory contains no .sql files and is not an mcpgen project.`,
    );
  if (files.reduce((totalBytes, file) => totalBytes + statSync(file).size, 0) > LIMITS.scriptBytes) {
    throw new InputError(
      "limit_exceeded",
      `${sourcePath}: SQL size exceeds the limit of ${formatMegabytes(LIMITS.scriptBytes)}. Use a schema-only dump or the database URL.`,
    );
  }
  const scripts = files.map((file) => {
    const bytes = readFileSync(file);
    const text = decodeText(bytes).replace(/\r\n?/g, "\n");
    if (/^.{0,3}\0.\0/s.test(text) || text.startsWith("PGDMP")) {
      throw new InputError(
        "invalid_input",
        `${file}: invalid UTF-8. Save the file as UTF-8, or create the dump in plain format.`,
      );
    }
    return {
      file: path.relative(path.dirname(path.resolve(sourcePath)), file).replaceAll(path.sep, "/"),
      text: text.replace(DOWN_MIGRATION_SECTION_PATTERN, (section) => section.replace(/.+/g, "")),
      hasInvalidUtf8: !isUtf8(bytes),
    };
  });
  const tableCount = scripts.reduce((sum, { text }) => sum + (text.match(/\bcreate\s+table\b/gi)?.length ?? 0), 0);
  if (tableCount > LIMITS.createdTables) {
    throw new InputError(
      "limit_exceeded",
      `${sourcePath}: CREATE TABLE count ${tableCount} exceeds the limit of ${LIMITS.createdTables}. Use a subset of the schema or the database URL.`,
    );
  }
  return scripts;
}

function listMigrationFiles(directory: string): string[] {
  const files = readdirSync(directory, { recursive: true, encoding: "utf8" })
    .map((file) => file.replaceAll(path.sep, "/"))
    .filter((file) => /\.sql$/i.test(file) && !DOWN_MIGRATION_FILE_PATTERN.test(file))
    .filter((file) => !/(^|\/)(\.|node_modules\/)/.test(file) && statSync(path.join(directory, file)).isFile());
  const { compare: compareNumerically } = new Intl.Collator("en", { numeric: true });
  // Version 1 sorts before 1.1, and Flyway's repeatable migrations sort after all versioned migrations.
  const getSortKey = (file: string): string =>
    file.replace(/(^|\/)V([\d._]+?)__/i, (_, separator, version) => `${separator}${version.replaceAll("_", ".")} `);
  return files.sort((a, b) => compareNumerically(getSortKey(a), getSortKey(b)) || (a < b ? -1 : 1));
}
