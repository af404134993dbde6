import { closeSync, existsSync, openSync, readFileSync, readSync, statSync } from "node:fs";
import path from "node:path";
import { InputError } from "../../errors/input-error.js";
import { isAbsoluteUrl } from "../../http/urls.js";
import { GENERIC_DATABASE_NAME_PATTERN } from "../../language/source-names.js";
import { deriveSourceName } from "../source-name.js";
import type { Dialect } from "./dialect.js";
import { DIALECT_NAMES, DIALECTS } from "./registry.js";
import type { SqlScript } from "./script/files.js";

/** The dialect of scripts is not known until they are read. */
type DatabaseSource = { form: "url" | "file"; dialect: Dialect } | { form: "script"; dialect?: undefined };

const SCRIPT_EXTENSIONS = [
  ".sql",
  ".ddl",
  ".dump",
  ...DIALECTS.flatMap(({ scriptExtension }) => scriptExtension ?? []),
];

/** Returns undefined unless `spec` is a database URL, a database file, a SQL script or a directory. */
export function detectDatabaseSource(spec: string): DatabaseSource | undefined {
  const urlDialect = DIALECTS.find(({ isServer, urlPattern }) => isServer && urlPattern.test(spec));
  if (urlDialect) return { form: "url", dialect: urlDialect };
  if (isAbsoluteUrl(spec)) return undefined;
  const stats = statSync(spec, { throwIfNoEntry: false });
  if (stats?.isDirectory() || SCRIPT_EXTENSIONS.some((extension) => spec.toLowerCase().endsWith(extension)))
    return { form: "script" };
  const dialect = DIALECTS.find(
    ({ fileFormat: format }) =>
      format && (format.namePattern.test(spec) || (stats?.isFile() && hasHeader(spec, format.header))),
  );
  return dialect && { form: "file", dialect };
}

/**
 * Selects the dialect with at least twice as many `detectionPattern` matches as any other. Row data is excluded because
 * it can contain any keyword.
 */
export function detectScriptDialect(scripts: SqlScript[], sourcePath: string): Dialect {
  const prismaLockPath = path.join(sourcePath, "migration_lock.toml");
  const lockText = existsSync(prismaLockPath) ? readFileSync(prismaLockPath, "utf8") : "";
  const prismaDialect = DIALECTS.find(({ name }) => new RegExp(`provider\\s*=\\s*"${name}`).test(lockText));
  if (prismaDialect) return prismaDialect;
  const ddlText = scripts
    .map(({ text }) => text.replace(/^([ \t]*INSERT\b|[ \t]*\(\d|[^\t\n]+\t\S*\t).*/gim, ""))
    .join("\n");
  if (scripts.every(({ text }) => text.trim() === ""))
    throw new InputError("invalid_input", `${sourcePath}: SQL source is empty.`);
  const matchCounts = DIALECTS.map((dialect) => ({
    dialect,
    count: ddlText.match(dialect.detectionPattern)?.length ?? 0,
  }));
  const [bestMatch, secondMatch] = matchCounts.sort((a, b) => b.count - a.count);
  if (bestMatch?.count && bestMatch.count >= 2 * (secondMatch?.count ?? 0)) return bestMatch.dialect;
  const dialectList = `${DIALECT_NAMES.slice(0, -1).join(", ")} or ${DIALECT_NAMES.at(-1)}`;
  throw new InputError(
    "invalid_input",
    `${sourcePath}: cannot detect the SQL dialect, so the dialect setting is required.`,
    { action: "passDialect", value: dialectList },
  );
}

/** Returns the database name in a URL, or the last path segment that is not a generic word such as "schema". */
export function inferDatabaseName(spec: string): string {
  const isUrl = detectDatabaseSource(spec)?.form === "url";
  const segments = isUrl
    ? [spec.replace(/^[^/]*\/\/[^/]*\/?|\?.*/g, "")]
    : path
        .resolve(spec.replace(/\.\w+$/, ""))
        .split(path.sep)
        .slice(-4);
  const specificName = segments
    .map((segment) =>
      segment
        .split(/[\W_]+/)
        .filter((word) => !GENERIC_DATABASE_NAME_PATTERN.test(word))
        .join(" "),
    )
    .findLast((segment) => /[a-z]/i.test(segment));
  return deriveSourceName(specificName, "database");
}

function hasHeader(file: string, header: string): boolean {
  const bytes = Buffer.alloc(header.length);
  const descriptor = openSync(file, "r");
  try {
    readSync(descriptor, bytes);
  } finally {
    closeSync(descriptor);
  }
  return bytes.toString("latin1") === header;
}
