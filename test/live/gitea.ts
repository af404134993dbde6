import { execFileSync } from "node:child_process";
import { chownSync, writeFileSync } from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";
import {
  createServiceDirectory,
  findFreePort,
  getInstallPrefix,
  getUnprivilegedUser,
  startService,
} from "./service.ts";

const ADMIN_USERNAME = "tester";

/**
 * Starts an empty Gitea on loopback from the conda environment in GITEA_PREFIX, with an admin account and its token.
 */
export async function startGitea() {
  const binDirectory = path.join(getInstallPrefix("GITEA_PREFIX"), "bin");
  const { username, uid, gid } = getUnprivilegedUser();
  const directory = createServiceDirectory("gitea");
  const port = await findFreePort();
  const url = `http://127.0.0.1:${port}`;
  const configPath = path.join(directory, "app.ini");
  writeFileSync(configPath, buildGiteaConfig(username, port, directory));
  for (const filePath of [directory, configPath]) chownSync(filePath, uid, gid);

  const executable = path.join(binDirectory, "gitea");
  const env = { HOME: directory, USER: username, GITEA_WORK_DIR: directory, PATH: `${binDirectory}:/usr/bin:/bin` };
  const options = { cwd: directory, uid, gid, env };
  const runGitea = (commandLine) =>
    String(execFileSync(executable, ["--config", configPath, ...commandLine.split(" ")], options)).trim();
  runGitea("migrate");
  runGitea(
    `admin user create --admin --username ${ADMIN_USERNAME} --email ${ADMIN_USERNAME}@example.com --random-password --must-change-password=false`,
  );
  const token = runGitea(
    `admin user generate-access-token --username ${ADMIN_USERNAME} --token-name test --scopes all --raw`,
  )
    .split("\n")
    .at(-1);
  const stop = await startService(executable, ["--config", configPath, "web"], options, `${url}/api/healthz`);
  return { url, specUrl: `${url}/swagger.v1.json`, user: ADMIN_USERNAME, token, stop };
}

/** Disables all features that make outbound connections. */
function buildGiteaConfig(user, port, directory) {
  return `RUN_USER = ${user}
RUN_MODE = prod
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = ${port}
ROOT_URL = http://127.0.0.1:${port}/
OFFLINE_MODE = true
DISABLE_SSH = true
[database]
DB_TYPE = sqlite3
PATH = ${directory}/gitea.db
[security]
INSTALL_LOCK = true
[service]
DISABLE_REGISTRATION = true
[picture]
DISABLE_GRAVATAR = true
ENABLE_FEDERATED_AVATAR = false
[repository]
DISABLE_MIGRATIONS = true
[mirror]
ENABLED = false
[actions]
ENABLED = false
[cron.update_checker]
ENABLED = false
`;
}

// When run as a script, prints the connection details and runs until SIGINT or SIGTERM.
if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const { stop, ...connectionInfo } = await startGitea();
  console.log(JSON.stringify(connectionInfo));
  for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, stop);
}
