import { describe, expect, test } from "vitest";
import { describeTenantIsolation } from "../runtime/http-server/tenant-suite.ts";
import { registerCleanup } from "../support/cleanup.ts";
import { getToolReport } from "../support/cli.ts";
import {
  connectHttpClient,
  createApiKey,
  formatApiKeys,
  generateProjectFromConfig,
  startHttpServer,
} from "../support/http-server.ts";
import { startMariaDb } from "./mariadb.ts";
import { startPostgres } from "./postgres.ts";

const [postgres, mariadb] = await Promise.all([startPostgres(), startMariaDb()]);
for (const engine of [postgres, mariadb]) {
  registerCleanup(engine.stop);
  describeTenantIsolation(engine);
}

const SCHEMA = "CREATE TABLE notes (id int PRIMARY KEY, author text NOT NULL, slug text UNIQUE);";
const database = postgres.createDatabase(
  "notes",
  `${SCHEMA}
   INSERT INTO notes VALUES (1, 'ann', 'a'), (2, 'bob', 'b');
   CREATE ROLE ann; CREATE ROLE bob; CREATE ROLE tools LOGIN IN ROLE ann, bob;
   GRANT ALL ON notes TO ann, bob;
   ALTER TABLE notes ENABLE ROW LEVEL SECURITY;
   CREATE POLICY own ON notes USING (author IN (current_user, current_setting('app.author', true)));
   CREATE POLICY login ON notes TO tools USING (coalesce(current_setting('app.author', true), '') = '');`,
);
const claimNames = ["ann", "bob", "none", "x'; RESET ROLE; --"];
const keys = Object.fromEntries(claimNames.map((name, index) => [`k${index}`, { claims: { name } }]));

describe.each([{ role: "name" }, { settings: { "app.author": "name" } }])("with %j", async (callerConfig) => {
  const config = {
    access: "all",
    sources: { db: { spec: "schema.sql", dialect: "postgres", caller: callerConfig } },
    team: { keys },
  };
  const project = await generateProjectFromConfig(config, { "schema.sql": SCHEMA });
  const connectCallers = async (databaseUrl) => {
    const { url } = await startHttpServer(project, {
      DB_DATABASE_URL: databaseUrl,
      MCP_API_KEYS: formatApiKeys(...Object.keys(keys)),
    });
    return Promise.all(Object.keys(keys).map((key) => connectHttpClient(url, { token: createApiKey(key) })));
  };
  const [annClient, bobClient, ...unknownClients] = await connectCallers(database.activateAccount("tools"));

  test("callers that share a connection pool read only their own rows", async () => {
    const results = await Promise.all(
      Array.from({ length: 30 }, (_, index) => (index % 2 ? bobClient : annClient).callTool("search_notes")),
    );
    expect(results.map(({ items }) => items.map(({ id }) => id))).toEqual(results.map((_, index) => [(index % 2) + 1]));
    expect(await annClient.callTool("get_note", { id: 2 })).toMatchObject({ status: 404 });
    for (const { callTool } of unknownClients) expect((await callTool("search_notes")).items ?? []).toEqual([]);
  });

  test("enforces the policy on writes without exposing another caller's row in the error", async () => {
    expect((await annClient.callTool("create_note", { id: 3, author: "bob" })).error).toBeDefined();
    const conflictResult = await annClient.callTool("create_note", { id: 3, author: "ann", slug: "b" });
    expect([Boolean(conflictResult.error), conflictResult.existing]).toEqual([true, undefined]);
    expect((await bobClient.callTool("create_note", { id: 3, author: "bob", slug: "b" })).existing).toEqual({ id: 2 });
    expect(await database.query("SELECT id FROM notes")).toHaveLength(2);
  });

  test("a superuser connection does not bypass the policy, and no tool accepts SQL", async () => {
    const [{ callTool }] = await connectCallers(database.url);
    expect(await callTool("search_notes")).toMatchObject(
      callerConfig.role ? { items: [{ id: 1 }] } : { error: expect.stringMatching(/exempt/) },
    );
    expect((await getToolReport(project)).tools.filter(({ inputSchema }) => "sql" in inputSchema.properties)).toEqual(
      [],
    );
  });
});
