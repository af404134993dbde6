import { execFileSync } from "node:child_process";
import { chownSync, readdirSync, writeFileSync } from "node:fs";
import path from "node:path";
import pg from "pg";
import { createServiceDirectory, findFreePort, getUnprivilegedUser, startService } from "./service.ts";

const POSTGRES_INSTALL_ROOT = "/usr/lib/postgresql";
export const ADMIN_PASSWORD = "admin-pass-8c41";

/** Starts an empty PostgreSQL on loopback from the Debian package. `tls` contains the `cert` and `key` file paths. */
export async function startPostgres({ tls } = {}) {
  const binDirectory = path.join(POSTGRES_INSTALL_ROOT, readdirSync(POSTGRES_INSTALL_ROOT).sort().at(-1), "bin");
  const { uid, gid } = getUnprivilegedUser();
  const directory = createServiceDirectory("postgres");
  chownSync(directory, uid, gid);
  writeFileSync(path.join(directory, "password"), ADMIN_PASSWORD);
  const options = { cwd: directory, uid, gid, env: { PATH: "/usr/bin:/bin" } };
  const initdbArgs = "-D data -U postgres --pwfile password -A scram-sha-256 -E UTF8 --locale C.UTF-8 --no-sync";
  execFileSync(path.join(binDirectory, "initdb"), initdbArgs.split(" "), options);

  const port = await findFreePort();
  const buildUrl = (databaseName, credentials = `postgres:${ADMIN_PASSWORD}`) =>
    `postgres://${credentials}@127.0.0.1:${port}/${databaseName}`;
  async function runQuery(databaseName, sql) {
    // Disables type conversion, so all values are returned as strings.
    const client = new pg.Client({ connectionString: buildUrl(databaseName), types: { getTypeParser: () => String } });
    await client.connect();
    return (await client.query(sql).finally(() => client.end())).rows;
  }
  const runScript = (databaseName, script) =>
    execFileSync(path.join(binDirectory, "psql"), ["-qX", "-v", "ON_ERROR_STOP=1", buildUrl(databaseName)], {
      input: script,
      stdio: "pipe",
    });
  const serverArgs = [
    "-D",
    "data",
    "-h",
    "127.0.0.1",
    "-p",
    `${port}`,
    "-k",
    "",
    "-c",
    "fsync=off",
    "-c",
    "timezone=UTC",
    ...(tls ? ["-c", "ssl=on", "-c", `ssl_cert_file=${tls.cert}`, "-c", `ssl_key_file=${tls.key}`] : []),
  ];
  const stop = await startService(
    path.join(binDirectory, "postgres"),
    serverArgs,
    { ...options, killSignal: "SIGQUIT" },
    () => runQuery("postgres", "SELECT 1"),
  );

  return {
    dialect: "postgres",
    stop,
    createDatabase(name, ...scripts) {
      runScript("postgres", `CREATE DATABASE ${name}`);
      for (const script of scripts) runScript(name, script);
      return {
        name,
        url: buildUrl(name),
        query: (sql) => runQuery(name, sql),
        run: (script) => runScript(name, script),
        dump: () => execFileSync(path.join(binDirectory, "pg_dump"), [buildUrl(name)], { maxBuffer: 2 ** 28 }),
        /** Sets the password of an account created by grants.sql, and returns its connection URL. */
        activateAccount(account) {
          runScript(name, `ALTER ROLE ${account} PASSWORD 'tools-pass'`);
          return buildUrl(name, `${account}:tools-pass`);
        },
        listRunningQueries: () =>
          runQuery(
            name,
            `SELECT query FROM pg_stat_activity WHERE datname = '${name}' AND state = 'active' AND pid <> pg_backend_pid()`,
          ),
        disconnectAll: () =>
          runQuery(
            name,
            `SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE datname = '${name}' AND pid <> pg_backend_pid()`,
          ),
      };
    },
  };
}

/** Starts PgBouncer for the database at `url`, in transaction pooling mode with a single server connection. */
export async function startPgBouncer(url) {
  const { port: serverPort, pathname, username, password } = new URL(url);
  const { uid, gid } = getUnprivilegedUser();
  const cwd = createServiceDirectory("pgbouncer");
  const port = await findFreePort();
  const configLines = [
    "[databases]",
    `${pathname.slice(1)} = host=127.0.0.1 port=${serverPort} user=${username} password=${password}`,
    "[pgbouncer]",
    ...["listen_addr = 127.0.0.1", `listen_port = ${port}`, "unix_socket_dir =", "auth_type = any"],
    ...["pool_mode = transaction", "default_pool_size = 1"],
  ];
  writeFileSync(path.join(cwd, "pgbouncer.ini"), configLines.join("\n"));
  const pooledUrl = url.replace(`:${serverPort}/`, `:${port}/`);
  async function runQuery(sql) {
    const client = new pg.Client(pooledUrl);
    await client.connect();
    return (await client.query(sql).finally(() => client.end())).rows;
  }
  const stop = await startService("/usr/sbin/pgbouncer", ["pgbouncer.ini"], { cwd, uid, gid }, () =>
    runQuery("SELECT 1"),
  );
  return { url: pooledUrl, query: runQuery, stop };
}
