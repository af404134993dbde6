import { existsSync, readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { getDialect } from "../../../src/sources/sql/registry.ts";
import { splitStatements } from "../../../src/sources/sql/script/statements.ts";
import { generateTempProject, getStdout, getToolReport, runMcpgen } from "../../support/cli.ts";
import { connectStdioClient, startProjectServer } from "../../support/client.ts";
import { createTempDirectory } from "../../support/files.ts";
import { CLI_PATH, REPOSITORY_ROOT, SAMPLE_SCHEMA_PATH, SAMPLE_SPEC_PATH } from "../../support/paths.ts";
import { createConfiguredProject } from "./project.ts";

const writeScriptFile = (text: string | Buffer, name = "shop.sql") =>
  path.join(createTempDirectory({ [name]: text }), name);
const getToolNames = ({ tools }) => tools.map(({ name }) => name);

describe("sample schema", async () => {
  const project = await generateTempProject(SAMPLE_SCHEMA_PATH);

  test("generates a working server whose data survives regeneration", async () => {
    const server = await startProjectServer(project, { MCP_ACCESS: "write" });
    const orderLines = [{ product_id: 3, quantity: 12, price_cents: 110 }];
    const { id } = (
      await server.callExpectingSuccess("create_order", {
        customer_name: "Summit Deli",
        deliver_on: "2026-03-04",
        lines: orderLines,
      })
    ).data;
    await getStdout(runMcpgen(["generate", "-o", project]));
    const { included: relations } = JSON.parse(
      await getStdout(runMcpgen(["call", project, "get_order", JSON.stringify({ id, include: ["lines"] })])),
    );
    expect(relations.lines.items).toEqual([{ order_id: id, ...orderLines[0], total_cents: 1320 }]);
    expect(server.getTool("search_customers").inputSchema.properties.route_id.description).toMatch(
      /^Empty if the customer collects/,
    );
  });

  test("is served without a project", async () => {
    const { client } = await connectStdioClient([CLI_PATH, "serve", SAMPLE_SCHEMA_PATH]);
    expect((await client.callTool({ name: "count_orders", arguments: {} })).structuredContent).toEqual({
      items: [{ count: 6 }],
    });
  });

  test("--dry-run prints the SQL of a call without executing it", async () => {
    const dryRunOutput = await getStdout(
      runMcpgen(["call", project, "delete_allergen", '{"id": 4}', "--access", "all", "--dry-run"]),
    );
    expect(JSON.parse(dryRunOutput).requests[0].statements.at(-1)).toEqual({
      sql: 'DELETE FROM "allergens" WHERE "allergens"."id" = ?',
      parameters: ["4"],
    });
  });

  test("a SQL project includes only its own driver, and an API project includes no SQL runtime", async () => {
    const listRuntimeFiles = (directory: string) =>
      readdirSync(path.join(directory, "src/generated/vendor/runtime"), { recursive: true }).join(" ");
    const listDependencies = (directory: string) =>
      Object.keys(JSON.parse(readFileSync(path.join(directory, "package.json"), "utf8")).dependencies);
    const apiProject = await generateTempProject(SAMPLE_SPEC_PATH);
    expect(listRuntimeFiles(project)).not.toMatch(/postgres|mysql|oauth/);
    expect(listRuntimeFiles(apiProject)).not.toMatch(/sql/);
    expect(
      [project, apiProject].map((directory) => listDependencies(directory).filter((name) => /sql|pg/.test(name))),
    ).toEqual([[], []]);
  });

  test("generates identical tools with a BOM, CRLF, blank lines and lowercase keywords", async () => {
    const lowercaseScript = readFileSync(SAMPLE_SCHEMA_PATH, "utf8").replace(/\b(?!HH|MM)[A-Z]{2,}\b/g, (word) =>
      word.toLowerCase(),
    );
    const reformattedScriptPath = writeScriptFile(
      `\ufeff\n${lowercaseScript.replaceAll(";\n", ";\n\n").replaceAll("\n", "\r\n")}`,
      "BAKERY.SQL",
    );
    expect(await getToolReport(reformattedScriptPath, "--access", "all")).toEqual(
      await getToolReport(SAMPLE_SCHEMA_PATH, "--access", "all"),
    );
  });
});

describe("a script that references undefined objects", () => {
  const listCreateArguments = async (script: string) => {
    const { tools } = await getToolReport(writeScriptFile(script, "schema.sql"), "--access", "write");
    const { properties, required: requiredNames = [] } = tools.find(({ name }) => name === "create_note").inputSchema;
    return [Object.keys(properties), requiredNames];
  };

  test("for PostgreSQL keeps the table, its defaults and its generated columns", async () => {
    const script = `create extension if not exists http with schema extensions;
      create table notes (
        id uuid primary key default uuid_generate_v4(),
        user_id uuid not null default auth.uid() references auth.users (id) on delete set null,
        body text collate "platform" constraint valid check (is_valid(body)) not null,
        words text generated always as (to_words(body)) stored,
        embedding extensions.vector(3),
        foreign key (body) references other.texts (body)
      ) tablespace fast;
      alter table notes add column serial_no bigint not null default next_id('notes');`;
    expect(await listCreateArguments(script)).toEqual([
      expect.toSatisfy((names) => `${names.toSorted()}` === "body,embedding,id,serial_no,user_id"),
      ["body"],
    ]);
  });

  test.each([
    [
      "SQLite",
      "create table notes (id integer primary key autoincrement, body text not null collate localized check (is_valid(body)));",
    ],
    [
      "MySQL",
      "CREATE DATABASE `a`;\nUSE `a`;\nCREATE TABLE `notes` (`body` varbinary(255) NOT NULL REFERENCES `absent` (`id`));",
    ],
  ])("for %s keeps the table, and needs no --dialect", async (_, script) => {
    expect(await listCreateArguments(script)).toEqual([["body"], ["body"]]);
  });
});

describe.each(["postgres", "mysql", "sqlite"] as const)("a script for %s", (dialect) => {
  test("skips only invalid statements and writes no files", async () => {
    const outputPath = path.join(createTempDirectory(), "written");
    const fileWritingStatements = {
      postgres: [
        `COPY pens TO '${outputPath}'`,
        `DO $$ BEGIN COPY pens TO '${outputPath}'; END $$`,
        `DO $$ BEGIN COPY pens TO PROGRAM 'touch ${outputPath}'; END $$`,
      ],
      mysql: [`SELECT 1 INTO OUTFILE '${outputPath}'`],
      sqlite: [
        `ATTACH '${outputPath}' AS other`,
        `VACUUM INTO '${outputPath}'`,
        `/* first */ ATTACH DATABASE '${outputPath}' AS other`,
      ],
    }[dialect];
    const statements = [
      "CREATE TABLE pens (id integer PRIMARY KEY, label varchar(9) DEFAULT ';')",
      "-- A comment; with a semicolon\nCREATE TABEL inks (id integer)",
      "ALTER TABLE nibs ADD width integer",
      "CREATE TABLE pads (id integer PRIMARY KEY)",
      ...fileWritingStatements,
      "INSERT INTO pens VALUES (1, 'never closed)",
    ];
    const report = await getToolReport(writeScriptFile(statements.join(";\n")), "--dialect", dialect);
    expect(getToolNames(report)).toEqual(expect.arrayContaining(["get_pen", "get_pad"]));
    const lineNumbers = report.skipped.map(({ reason }) => Number(/^shop.sql:(\d+): /.exec(reason)?.[1]));
    expect([lineNumbers[0], lineNumbers[1], lineNumbers.at(-1)]).toEqual([3, 4, statements.length + 1]);
    expect(existsSync(outputPath)).toBe(false);
  });

  test("is split into its original statements", () => {
    const specialCharText = fc.string({ unit: fc.constantFrom(..."; \n-#/*$()\"`'aBEGIN") });
    const expressionArbitraries = [
      specialCharText.map((text) => `'${text.replaceAll("'", "''")}'`),
      specialCharText.map((text) => `/* ${text.replaceAll("*", "")} */ 1`),
      specialCharText.map((text) => `-- ${text.replaceAll("\n", "")}\n1`),
      fc.constantFrom("(1)", "CASE WHEN a THEN b END", "begin", dialect === "postgres" ? "$x$ ; $$ $x$" : "`;`"),
    ];
    const statements = fc.array(
      fc.array(fc.oneof(...expressionArbitraries), { minLength: 1 }).map((values) => `SELECT ${values.join(", ")}`),
    );
    const splitJoinedScript = (texts: string[]) =>
      [...splitStatements({ file: "", text: texts.join(";\n") }, getDialect({ dialect }), [])].map(({ text }) => text);
    fc.assert(
      fc.property(statements, (texts) => void expect(splitJoinedScript(texts)).toEqual(texts)),
      { seed: 6, numRuns: 200 },
    );
  });
});

test("reads migrations with UTF-16, a BOM and CRLF", async () => {
  const directory = createTempDirectory({
    "my shop (2)/1 start.SQL": Buffer.from(
      "\ufeffCREATE TABLE hats (id int AUTO_INCREMENT KEY);\r\n-- migrate:down\r\nDROP TABLE hats;",
      "utf16le",
    ),
    "my shop (2)/2 sizes.sql": Buffer.from("\ufeffALTER TABLE hats ADD size enum('groß');", "utf16le").swap16(),
    "my shop (2)/10 kinds.sql": "\ufeffALTER TABLE hats RENAME COLUMN size TO kind;\r\n",
  });
  const { tools, skipped: skippedOperations } = await getToolReport(path.join(directory, "my shop (2)"));
  expect(tools.find(({ name }) => name === "search_hats").inputSchema.properties.kind.enum).toEqual(["groß"]);
  expect(skippedOperations).toEqual([]);
});

test("a table whose type comes from a missing extension is kept", async () => {
  const script =
    "CREATE EXTENSION postgis;\nCREATE EXTENSION citext;\nCREATE TABLE wells (id serial PRIMARY KEY, name citext, spot public.geometry(Point, 4326));";
  const { tools, skipped: skippedOperations } = await getToolReport(writeScriptFile(script), "--access", "write");
  expect(Object.keys(tools.find(({ name }) => name === "create_well")?.inputSchema.properties)).toEqual([
    "name",
    "spot",
  ]);
  expect(skippedOperations.map(({ operation }) => operation)).toEqual(["CREATE EXTENSION postgis"]);
});

test("hides value columns in secret and session tables regardless of column name", async () => {
  const script = `
    CREATE TABLE secrets (id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT, data TEXT);
    CREATE TABLE sessions (id INTEGER PRIMARY KEY, name TEXT, "key" TEXT, payload TEXT);
    CREATE TABLE hooks (id INTEGER PRIMARY KEY, name TEXT, data TEXT, last_passcode TEXT, header_encrypted TEXT);
    CREATE TABLE web_sessions (sess_id TEXT PRIMARY KEY, name TEXT, vars TEXT, expires_at DATETIME);
    CREATE TABLE visits (id INTEGER PRIMARY KEY, name TEXT, session_id TEXT);
    CREATE TABLE talk_sessions (id TEXT PRIMARY KEY, title TEXT, content TEXT);`;
  const { tools } = await getToolReport(writeScriptFile(script), "--access", "write");
  const getArgumentNames = (toolName: string) =>
    Object.keys(tools.find(({ name }) => name === toolName).inputSchema.properties);
  expect(
    ["secret", "session", "hook", "visit", "talk_session"].map((noun) => getArgumentNames(`create_${noun}`)),
  ).toEqual([["name"], ["name"], ["name", "data"], ["name"], ["id", "title", "content"]]);
  expect(tools.find(({ name }) => name === "search_web_sessions").inputSchema.properties.sort.enum).toEqual([
    "name",
    "expires_at",
  ]);
});

describe("without foreign keys", () => {
  test("does not infer a foreign key from an ambiguous column name", async () => {
    const script = `
      CREATE TABLE tasks (id int AUTO_INCREMENT PRIMARY KEY);
      CREATE TABLE build_tasks (id int PRIMARY KEY);
      CREATE TABLE build_jobs (id int PRIMARY KEY, task_id int);
      CREATE TABLE notes (id int PRIMARY KEY, task_id int);`;
    const project = createConfiguredProject({ spec: writeScriptFile(script) });
    const { warnings } = JSON.parse(await getStdout(runMcpgen(["generate", "-o", project, "--json"])));
    expect(warnings).toEqual([expect.stringContaining("notes.task_id -> tasks")]);
  });

  const spec = writeScriptFile(`
    CREATE TABLE authors (id int AUTO_INCREMENT PRIMARY KEY, name text);
    CREATE TABLE shelves (id int PRIMARY KEY, parent_id int);
    CREATE TABLE printers (id varchar(9) PRIMARY KEY);
    CREATE TABLE books (id int PRIMARY KEY, author_id int, shelf_id int, printer_id int, edited_by int, token_count int, api_token text);`);
  const getRelationNames = (report, toolName: string) =>
    report.tools.find(({ name }) => name === toolName).inputSchema.properties.include.items.enum;

  test("infers unambiguous foreign keys and warns about them", async () => {
    const project = createConfiguredProject({ spec });
    const { warnings } = JSON.parse(await getStdout(runMcpgen(["generate", "-o", project, "--json"])));
    expect(warnings[0]).toMatch(
      /inferred from column names: .*books.author_id -> authors, books.shelf_id -> shelves\./,
    );
    const report = await getToolReport(project);
    expect([getRelationNames(report, "get_book"), getRelationNames(report, "get_shelf")]).toEqual([
      ["author", "shelf"],
      ["parent", "children", "books"],
    ]);
  });

  test("config confirms, rejects and adds links, and shows a secret column", async () => {
    const links = {
      "books.author_id": "authors",
      "books.shelf_id": false,
      "books.edited_by": "authors",
      "shelves.parent_id": false,
    };
    const project = createConfiguredProject({ spec, links, show: ["books.api_token"] });
    expect(JSON.parse(await getStdout(runMcpgen(["generate", "-o", project, "--json"]))).warnings).toEqual([]);
    const report = await getToolReport(project);
    expect(getRelationNames(report, "get_book")).toEqual(["author", "edited_by"]);
    expect(Object.keys(report.tools.find(({ name }) => name === "update_book").inputSchema.properties)).toEqual(
      expect.arrayContaining(["token_count", "api_token"]),
    );
  });

  test("exits with status 2 for an unmatched hide pattern", async () => {
    const { status, stderr } = await runMcpgen([
      "generate",
      "-o",
      createConfiguredProject({ spec, hide: ["authors.nane"] }),
    ]);
    expect([status, stderr]).toEqual([
      2,
      expect.stringMatching(/mcpgen.yaml:\d+.*matches no table or column. Did you mean authors.name/),
    ]);
  });
});

describe("a schema with prefixes and compound words", async () => {
  const fillerTables = ["bans", "polls", "badges", "drafts", "notices"].map((name) => `${name} (id int PRIMARY KEY)`);
  const definitions = [
    ...fillerTables,
    "members (memberid int AUTO_INCREMENT PRIMARY KEY, level int, streak int)",
    "membergroups (id int PRIMARY KEY, memberid int, group_name text)",
    "memberships (id int PRIMARY KEY, ship_to text)",
    `posts (p_id int PRIMARY KEY, p_member int, p_poll_id int, p_badge int, p_bans int, p_is_pinned int, p_deleted int,
      p_type int, p_sort_order int, p_created_unix int, p_mood int COMMENT '0: calm, 1: cross', p_karma int, p_views int,
      p_bounty decimal(6, 2), KEY (p_member), KEY (p_bans))`,
  ];
  const { tools } = await getToolReport(
    writeScriptFile(definitions.map((table) => `CREATE TABLE bulletin_${table};`).join("\n")),
  );
  const getTool = (toolName: string) => tools.find(({ name }) => name === toolName);

  test("strips prefixes and splits compounds in tool and relation names", () => {
    expect(getToolNames({ tools })).toEqual(expect.arrayContaining(["search_member_groups", "search_memberships"]));
    expect(
      ["get_member_group", "get_post"].map((name) => getTool(name).inputSchema.properties.include.items.enum),
    ).toEqual([["member"], ["member", "poll"]]);
  });

  test("offers sums of amounts but not of flags, codes or timestamps", () => {
    expect(getTool("count_posts").description).toMatch(/^Count posts or total their p_views or p_bounty,/);
    expect(getTool("count_posts").inputSchema.properties.sum.items.enum).toEqual([
      "p_views",
      "p_bounty",
      "p_badge",
      "p_bans",
      "p_karma",
    ]);
    expect(getTool("count_members").description).toMatch(/^Count members, in all/);
    expect(getTool("count_members").inputSchema.properties.more_arguments.description).toMatch(/\bsum\b/);
  });
});

test("transliterates non-Latin names and maps them back to their columns", async () => {
  const script = `
    CREATE TABLE 客户 (编号 INTEGER PRIMARY KEY AUTOINCREMENT, 姓名 TEXT);
    CREATE TABLE заказы (номер INTEGER PRIMARY KEY, клиент INTEGER REFERENCES 客户);
INSERT INTO 客户 VALUES (1, '李明');
INSERT INTO заказы VALUES (7, 1);`;
  const server = await startProjectServer(await generateTempProject(writeScriptFile(script)));
  const { data, included: relations } = await server.callExpectingSuccess("get_kehu", {
    bianhao: 1,
    include: ["zakazy"],
  });
  expect([data, relations.zakazy.items]).toEqual([{ 编号: 1, 姓名: "李明" }, [{ номер: 7, клиент: 1 }]]);
  expect(server.getTool("search_zakazy").description).toContain("The table заказы.");
});

test.each([
  [
    "latin.sql",
    Buffer.from("-- Größe\nCREATE TABLE a (id int AUTO_INCREMENT KEY,\nsize enum('groß'));", "latin1"),
    /latin.sql:3: invalid UTF-8/,
  ],
  [
    "endless.sql",
    "CREATE TABLE a (id serial PRIMARY KEY);".repeat(10_001),
    /CREATE TABLE count 10001 exceeds the limit of 10000/,
  ],
  ["plain.sql", "CREATE TABLE a (id integer PRIMARY KEY);", /cannot detect the SQL dialect.* Pass --dialect/],
  ["empty.sql", "PRAGMA foreign_keys = ON;", /no tables or views found/],
  ["wide.sql", Buffer.from("CREATE TABLE a (id serial PRIMARY KEY);", "utf16le"), /invalid UTF-8/],
  [
    "broken.sqlite",
    "This is no database, though it is long enough to be taken for one. ".repeat(9),
    /cannot read the database: .*not a database/,
  ],
])("rejects %s and reports the cause", async (name, content, expectedError) => {
  const { status, stderr } = await runMcpgen(["tools", writeScriptFile(content, name)]);
  expect([status, stderr]).toEqual([2, expect.stringMatching(expectedError)]);
});

test("rejects a MySQL URL with an unsupported TLS parameter before connecting", async () => {
  const { stderr } = await runMcpgen(["tools", "mysql://me:secret@127.0.0.1:1/shop?sslmode=require"]);
  expect(stderr).toMatch(/sslmode is not supported. Append \?ssl-mode=/);
});

test("omits the password from the URL of an unreachable database", async () => {
  const { status, stderr } = await runMcpgen(["tools", "postgres://me:p@ss%2Fword@127.0.0.1:1/shop"]);
  expect([status, stderr]).toEqual([
    2,
    expect.stringMatching(/^mcpgen: postgres:\/\/127.0.0.1:1\/shop: cannot read the database: .*ECONNREFUSED/),
  ]);
});

test("the example config in docs/databases.md generates a working query tool", async () => {
  const [, example] = /^```yaml\n(.*?)^```/ms.exec(
    readFileSync(path.join(REPOSITORY_ROOT, "docs/databases.md"), "utf8"),
  );
  const project = createConfiguredProject({ ...parse(example).sources.bakery, spec: SAMPLE_SCHEMA_PATH });
  await getStdout(runMcpgen(["generate", "-o", project]));
  expect(
    (await (await startProjectServer(project)).callExpectingSuccess("get_monthly_revenue", { year: 2026 })).items,
  ).toEqual([{ month: "02", cents: 21200 }]);
});

test("hides secret columns but not columns with metadata about a secret", async () => {
  const secretColumns = ["key", "password_digest", "PasswordSalt", "otp_seed", "refresh_token", "reset_code", "pwd"];
  const nonObviousSecretColumns = [
    "rands",
    "token_last_eight",
    "password_history",
    "dbpass",
    "tls_psk",
    "hmac_key",
    "encrypted_note",
  ];
  const nonSecretColumns = ["label", "token_type", "must_change_password", "commit_hash", "cache_key", "boarding_pass"];
  const columns = [...secretColumns, ...nonObviousSecretColumns, ...nonSecretColumns].map((name) => `"${name}" text`);
  const spec = writeScriptFile(
    `CREATE TABLE api_keys (id INTEGER PRIMARY KEY AUTOINCREMENT, has_password boolean, ${columns});`,
  );
  const { tools } = await getToolReport(spec);
  expect(tools.find(({ name }) => name === "search_api_keys").inputSchema.properties.sort.enum).toEqual([
    "id",
    "has_password",
    ...nonSecretColumns,
  ]);
});

test("keeps a table with an unknown storage parameter or parent table", async () => {
  const spec = writeScriptFile(
    `CREATE TABLE metrics (id serial PRIMARY KEY, at timestamptz) WITH (tsdb.hypertable, tsdb.partition_column = 'at');
    CREATE TABLE rivers (id serial PRIMARY KEY) INHERITS (features);`,
  );
  const { tools } = await getToolReport(spec);
  expect(tools.map(({ name }) => name)).toEqual(expect.arrayContaining(["get_metric", "get_river"]));
});

test("rejects a query whose name collides with a table tool", async () => {
  const project = createConfiguredProject({
    spec: SAMPLE_SCHEMA_PATH,
    queries: { count_orders: { description: "Count.", sql: "SELECT 1" } },
  });
  expect((await runMcpgen(["generate", "-o", project])).stderr).toMatch(
    /queries.count_orders: Duplicate tool name count_orders/,
  );
});
