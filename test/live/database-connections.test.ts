import { chownSync, rmSync } from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { driver as mysqlDriver } from "../../src/runtime/backends/sql/mysql/driver.ts";
import { driver as postgresDriver } from "../../src/runtime/backends/sql/postgres/driver.ts";
import { applyProjectGrants, generateDatabaseProject, startDatabaseMcpServer } from "../sources/sql/project.ts";
import { registerCleanup } from "../support/cleanup.ts";
import { getStdout, runProcess } from "../support/cli.ts";
import { startMariaDb } from "./mariadb.ts";
import { startPgBouncer, startPostgres } from "./postgres.ts";
import { createServiceDirectory, getUnprivilegedUser } from "./service.ts";

const directory = createServiceDirectory("certificates");
registerCleanup(() => rmSync(directory, { recursive: true }));

async function createCertificate(name: string) {
  const [key, cert] = ["key", "crt"].map((extension) => path.join(directory, `${name}.${extension}`));
  const requestArgs = `req -x509 -newkey rsa:2048 -nodes -days 1 -subj /CN=${name} -addext subjectAltName=DNS:localhost`;
  await getStdout(runProcess("openssl", [...requestArgs.split(" "), "-keyout", key, "-out", cert]));
  const { uid, gid } = getUnprivilegedUser();
  chownSync(key, uid, gid);
  return { key, cert };
}

const [tls, untrustedTls] = [await createCertificate("server"), await createCertificate("other")];

/** Returns "tls" or "plain" for a successful connection, or the `kind` of the error. */
async function probeConnection(driver, url: string, sql: string) {
  try {
    const session = await driver.connect({ url, timeoutMs: 5000 });
    const { rows } = await session.runStatement({ text: sql }).finally(() => session.close());
    return rows[0].at(-1) ? "tls" : "plain";
  } catch (error) {
    return error.kind;
  }
}

describe("PostgreSQL with a private certificate", async () => {
  const postgres = await startPostgres({ tls });
  registerCleanup(postgres.stop);
  const database = postgres.createDatabase(
    "shop",
    `ALTER DATABASE shop SET bytea_output = escape; ALTER DATABASE shop SET extra_float_digits = -5;
    CREATE TABLE files (id int PRIMARY KEY, content bytea, ratio float8, saved_on date);
    INSERT INTO files VALUES (1, '\\x00ff41', 0.123456789012345, '2024-05-17');
    CREATE ROLE odd LOGIN PASSWORD 'a?b#c';`,
  );
  const SSL_STATUS_QUERY = "SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()";
  const { url } = database;

  test.each([
    ["no sslmode", url, "tls"],
    ["disable", `${url}?sslmode=disable`, "plain"],
    ["allow", `${url}?sslmode=allow`, "plain"],
    ["prefer", `${url}?sslmode=prefer`, "tls"],
    ["require", `${url}?sslmode=require&channel_binding=require`, "tls"],
    ["channel binding without TLS", `${url}?sslmode=disable&channel_binding=require`, "configuration"],
    ["require with an untrusted CA", `${url}?sslmode=require&sslrootcert=${untrustedTls.cert}`, "configuration"],
    ["verify-ca", `${url}?sslmode=verify-ca&sslrootcert=${tls.cert}`, "tls"],
    ["verify-full without a CA", `${url}?sslmode=verify-full`, "configuration"],
    ["verify-full with a hostname mismatch", `${url}?sslmode=verify-full&sslrootcert=${tls.cert}`, "configuration"],
    ["verify-full", `${url.replace("127.0.0.1", "localhost")}?sslmode=verify-full&sslrootcert=${tls.cert}`, "tls"],
    ["an unknown sslmode", `${url}?sslmode=yes`, "configuration"],
    ["several hosts", `${url.replace("@", "@127.0.0.1:1,")}?target_session_attrs=read-write`, "tls"],
    ["a missing standby", `${url}?target_session_attrs=standby`, "unreachable"],
    ["? and # in the password", url.replace(/\/\/.*@/, "//odd:a?b#c@"), "tls"],
    ["a wrong password", url.replace("@", "x@"), "configuration"],
  ])("handles %s like psql", async (_, connectionUrl, expected) => {
    expect(await probeConnection(postgresDriver, connectionUrl, SSL_STATUS_QUERY)).toBe(expected);
    const { stdout } = await runProcess("psql", ["-XAtwc", SSL_STATUS_QUERY, connectionUrl]);
    expect(stdout.trim()).toBe({ tls: "t", plain: "f" }[expected] ?? "");
  });

  const project = await generateDatabaseProject(database);

  test("reports the cause of an invalid URL without suggesting a retry", async () => {
    const server = await startDatabaseMcpServer(project, "postgres://app:hunter/two@127.0.0.1/shop");
    const errorJson = JSON.stringify(await server.callExpectingError("get_file", { id: 1 }));
    expect(errorJson).toMatch(/operator must correct them.*%2F/);
    expect(errorJson).not.toMatch(/retry|hunter/i);
  });

  test("preserves values and leaks no session settings behind PgBouncer", async () => {
    const pooler = await startPgBouncer(applyProjectGrants(project, database));
    registerCleanup(pooler.stop);
    const server = await startDatabaseMcpServer(project, pooler.url);
    const row = { id: 1, content: "AP9B", ratio: 0.123456789012345, saved_on: "2024-05-17" };
    const SETTINGS_QUERY = `SELECT current_setting('bytea_output') AS bytes, current_setting('extra_float_digits') AS digits,
      current_setting('statement_timeout') AS timeout, (SELECT count(*) FROM pg_prepared_statements) AS plans`;
    const defaultSettings = [{ bytes: "escape", digits: "-5", timeout: "0", plans: "0" }];
    expect((await server.callExpectingSuccess("get_file", { id: 1 })).data).toEqual(row);
    expect(await pooler.query(SETTINGS_QUERY)).toEqual(defaultSettings);
    expect((await server.callExpectingSuccess("update_file", row)).data).toEqual(row);
    const sql = "SELECT content, set_config('statement_timeout', '9s', false) AS timeout FROM files";
    expect((await server.callExpectingSuccess("query_database", { sql })).data.rows[0].content).toBe("AP9B");
    expect(await pooler.query(SETTINGS_QUERY)).toEqual(defaultSettings);
    expect((await server.callExpectingSuccess("get_file", { id: 1 })).data).toEqual(row);
  });
});

describe("MariaDB with a private certificate", async () => {
  const mariadb = await startMariaDb({ tls });
  registerCleanup(mariadb.stop);
  const { url } = mariadb.createDatabase("shop");

  test.each([
    ["no ssl-mode", url, "tls"],
    ["DISABLED", `${url}?ssl-mode=DISABLED`, "plain"],
    ["PREFERRED", `${url}?ssl-mode=preferred`, "tls"],
    ["the server's CA", `${url}?ssl-ca=${tls.cert}`, "tls"],
    ["an untrusted CA", `${url}?ssl-ca=${untrustedTls.cert}`, "configuration"],
    ["VERIFY_IDENTITY and a hostname mismatch", `${url}?ssl-mode=VERIFY_IDENTITY&ssl-ca=${tls.cert}`, "configuration"],
    ["a missing file", `${url}?ssl-ca=${directory}/absent`, "configuration"],
    ["a non-numeric port", url.replace(/:\d+\//, ":x/"), "configuration"],
  ])("connects with %s", async (_, connectionUrl, expected) => {
    expect(await probeConnection(mysqlDriver, connectionUrl, "SHOW SESSION STATUS LIKE 'Ssl_cipher'")).toBe(expected);
  });

  test("enforces the result size limit over TLS", async () => {
    const sql = "SELECT repeat('x', 1000000) FROM seq_1_to_40";
    expect(await probeConnection(mysqlDriver, url, sql)).toBe("too_large");
  });
});
