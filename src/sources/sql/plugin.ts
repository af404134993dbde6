import type { SqlBinding, SqlConnection } from "../../runtime/backends/sql/index.js";
import type { SourcePlugin } from "../plugin.js";
import { type DatabaseConfig, sqlConfigSchema } from "./config.js";
import { describeSetup } from "./grants.js";
import { planSource } from "./plan.js";
import { DIALECTS, getDialect } from "./registry.js";
import { detectDatabaseSource } from "./source-detection.js";
import { describeBehavior } from "./table-access.js";

export const sqlPlugin = {
  kind: "sql",
  configSchema: sqlConfigSchema,
  configKeys: { copy: ["dialect", "schemas"], entries: ["queries", "functions", "links"] },
  matchesLocation: (location) => detectDatabaseSource(location) !== undefined,
  loadCatalog: async (config, context) => (await import("./load.js")).loadCatalog(config, context),
  planSource,
  listEnvironmentVariables({ connection }) {
    const { urlVariable, file } = connection;
    const description = `The database URL, such as ${getDialect(connection).urlTemplate}`;
    if (!file) return [{ name: urlVariable, description, isRequired: true }];
    return [
      {
        name: urlVariable,
        description: `${description}. Default: file:${file}`,
        isRequired: false,
        packagedDescription: description,
      },
    ];
  },
  describeSetup,
  describeTarget: ({ binding }, { dialect, file, urlVariable }) => ({
    host: `${dialect} at ${file ?? urlVariable}`,
    credentials: [],
    table: "table" in binding ? binding.table : undefined,
  }),
  describeBehavior,
  runHealthChecks: async (context) => (await import("./health/index.js")).checkDatabase(context),
  listBackendModules({ connection }) {
    const { name, engine } = getDialect(connection);
    const directory = `runtime/backends/sql/${name}`;
    return [`${directory}/driver`, ...(engine ? [`${directory}/${engine.module}`] : [])];
  },
  minNodeVersions: Object.fromEntries(
    DIALECTS.flatMap(({ engine }) => (engine ? [[`dist/${engine.module}.cjs`, engine.minNodeVersion]] : [])),
  ),
} satisfies SourcePlugin<DatabaseConfig, SqlConnection, SqlBinding>;
