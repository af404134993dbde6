import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { formatDiagnostic } from "../../errors/diagnostics.js";
import { omitUndefined } from "../../json/values.js";
import { formatVariableName } from "../../text/variables.js";
import type { LoadContext, LoadedCatalog } from "../plugin.js";
import { buildDatabaseCatalog } from "./catalog/index.js";
import type { DatabaseConfig } from "./config.js";
import { readDatabaseSchema } from "./read-schema.js";
import { getDialect } from "./registry.js";
import type { DatabaseSchema } from "./schema.js";
import { readSqlScripts } from "./script/files.js";
import { inferDatabaseName } from "./source-detection.js";

/** Stores a database's schema, without data or credentials. */
const SCHEMA_COPY_FILE = "database-schema.json";

export async function loadCatalog(
  config: DatabaseConfig & { spec: string },
  context: LoadContext<DatabaseConfig>,
): Promise<LoadedCatalog> {
  const { spec } = config;
  const { name = inferDatabaseName(spec), configKey = name, projectDirectory = `${name}-mcp`, copy } = context;
  const configPath = ["sources", configKey];
  const schema: DatabaseSchema = copy ? parseSchemaCopy(copy.bytes) : await readDatabaseSchema(config, configPath);
  const { form, hasData } = schema.source;
  const dialect = getDialect(schema);
  const seedFile = hasData ? `data/${name}.${dialect.name}` : undefined;
  const connection = omitUndefined({
    kind: "sql",
    dialect: schema.dialect,
    urlVariable: formatVariableName(name, "database_url"),
    file: form === "file" ? path.relative(projectDirectory, spec).replaceAll(path.sep, "/") : seedFile,
  });

  async function writeSeedDatabase(targetFile: string): Promise<void> {
    const { createDatabase } = await dialect.loadReader();
    const reportedMessages = schema.diagnostics.map(formatDiagnostic);
    const messages = (await createDatabase?.(targetFile, readSqlScripts(spec)))?.map(formatDiagnostic) ?? [];
    const [firstMessage, ...otherMessages] = messages.filter((message) => !reportedMessages.includes(message));
    if (firstMessage)
      context.warn(
        `${targetFile}: some rows could not be imported. ${firstMessage}${otherMessages.length > 0 ? ` (and ${otherMessages.length} more)` : ""}`,
      );
  }

  /** Returns the connection URL for a server that runs without a project. */
  async function resolveUrl(): Promise<string> {
    if (!hasData) return { url: spec, file: `file:${path.resolve(spec)}`, script: "" }[form];
    const tempDirectory = mkdtempSync(path.join(tmpdir(), "mcpgen-"));
    process.once("exit", () => rmSync(tempDirectory, { recursive: true, force: true }));
    const file = path.join(tempDirectory, `data.${dialect.name}`);
    await writeSeedDatabase(file);
    return `file:${file}`;
  }

  const bytes = copy?.bytes ?? Buffer.from(`${JSON.stringify(schema, null, 1)}\n`);
  return {
    catalog: context.applyConfig((validConfig) =>
      buildDatabaseCatalog(schema, validConfig, { name, path: configPath, connection }),
    ),
    documents: [{ url: pathToFileURL(SCHEMA_COPY_FILE), bytes }],
    // A placeholder keeps the password out of the list. Only its protocol is examined.
    watchUrls: [form === "url" ? new URL("database:") : pathToFileURL(spec)],
    async initializeProject(directory) {
      if (seedFile && existsSync(spec) && !existsSync(path.join(directory, seedFile)))
        await writeSeedDatabase(path.join(directory, seedFile));
    },
    async loadBackend() {
      process.env[connection.urlVariable] ||= await resolveUrl();
      return dialect.loadDriver();
    },
  };
}

function parseSchemaCopy(bytes: Buffer): DatabaseSchema {
  const schema = JSON.parse(String(bytes));
  // Lockfile formats 1 and 2 store a diagnostic's `location` as `place`.
  for (const diagnostic of schema.diagnostics) diagnostic.location ??= diagnostic.place;
  return schema;
}
