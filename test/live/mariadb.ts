import { execFileSync } from "node:child_process";
import { chownSync, writeFileSync } from "node:fs";
import path from "node:path";
import mysql from "mysql2/promise";
import { ADMIN_PASSWORD } from "./postgres.ts";
import { createServiceDirectory, findFreePort, getUnprivilegedUser, startService } from "./service.ts";

/** Starts an empty MariaDB on loopback from the Debian package. `tls` contains the `cert` and `key` file paths. */
export async function startMariaDb({ tls } = {}) {
  const { uid, gid } = getUnprivilegedUser();
  const directory = createServiceDirectory("mariadb");
  chownSync(directory, uid, gid);
  const options = { cwd: directory, uid, gid, env: { PATH: "/usr/sbin:/usr/bin:/bin" } };
  const commonArgs = [
    "--no-defaults",
    `--datadir=${directory}/data`,
    "--innodb-log-file-size=8M",
    "--innodb-flush-method=nosync",
  ];
  execFileSync("mariadb-install-db", [...commonArgs, "--skip-test-db"], { ...options, stdio: "pipe" });
  writeFileSync(
    path.join(directory, "first.sql"),
    `GRANT ALL ON *.* TO admin@'%' IDENTIFIED BY '${ADMIN_PASSWORD}' WITH GRANT OPTION;\n`,
  );

  const port = await findFreePort();
  const buildUrl = (databaseName, credentials = `admin:${ADMIN_PASSWORD}`) =>
    `mysql://${credentials}@127.0.0.1:${port}/${databaseName}`;
  async function runQuery(databaseName, sql) {
    // Disables type conversion, so all values are returned as strings.
    const connection = await mysql.createConnection({
      uri: buildUrl(databaseName),
      typeCast: (field) => field.string("utf8"),
    });
    return (await connection.query(sql).finally(() => connection.end()))[0];
  }
  const clientArgs = [
    "--no-defaults",
    "-h127.0.0.1",
    `-P${port}`,
    "-uadmin",
    `-p${ADMIN_PASSWORD}`,
    "--default-character-set=utf8mb4",
  ];
  const runScript = (databaseName, script) =>
    execFileSync("mariadb", [...clientArgs, databaseName], { input: script, stdio: "pipe" });
  const serverArgs = [
    ...commonArgs,
    ...[
      "--bind-address=127.0.0.1",
      `--port=${port}`,
      `--socket=${directory}/socket`,
      `--init-file=${directory}/first.sql`,
    ],
    ...[
      ...(tls ? [`--ssl-cert=${tls.cert}`, `--ssl-key=${tls.key}`] : []),
      "--skip-name-resolve",
      "--character-set-server=utf8mb4",
      "--default-time-zone=+00:00",
      "--innodb-flush-log-at-trx-commit=0",
    ],
  ];
  const stop = await startService("mariadbd", serverArgs, options, () => runQuery("mysql", "SELECT 1"));

  return {
    dialect: "mysql",
    stop,
    createDatabase(name, ...scripts) {
      runScript("mysql", `CREATE DATABASE ${name}`);
      for (const script of scripts) runScript(name, script);
      const otherConnectionsSql = `FROM information_schema.processlist WHERE db = '${name}' AND id <> CONNECTION_ID()`;
      return {
        name,
        url: buildUrl(name),
        query: (sql) => runQuery(name, sql),
        run: (script) => runScript(name, script),
        dump: () => execFileSync("mariadb-dump", [...clientArgs, "--routines", name], { maxBuffer: 2 ** 28 }),
        /** Unlocks an account created by grants.sql, and returns its connection URL. */
        activateAccount(account) {
          runScript(name, `ALTER USER ${account}@'%' IDENTIFIED BY 'tools-pass' ACCOUNT UNLOCK`);
          return buildUrl(name, `${account}:tools-pass`);
        },
        listRunningQueries: () => runQuery(name, `SELECT info ${otherConnectionsSql} AND info IS NOT NULL`),
        async disconnectAll() {
          for (const { id } of await runQuery(name, `SELECT id ${otherConnectionsSql}`))
            await runQuery(name, `KILL ${id}`).catch(() => {});
        },
      };
    },
  };
}
