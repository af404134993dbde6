import { spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, mkdtempSync, openSync, readFileSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir, userInfo } from "node:os";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

const START_TIMEOUT_MS = 90_000;

export async function findFreePort() {
  const server = createServer();
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

/** Some of the test servers cannot run as root. */
export function getUnprivilegedUser() {
  return process.getuid() === 0 ? { username: "nobody", uid: 65534, gid: 65534 } : userInfo();
}

export function createServiceDirectory(name) {
  const directory = mkdtempSync(path.join(tmpdir(), `mcpgen-${name}-`));
  chmodSync(directory, 0o755);
  return directory;
}

/** Throws if `variableName` is unset, so that a missing program fails the tests instead of skipping them. */
export function getInstallPrefix(variableName) {
  const directory = process.env[variableName];
  if (!directory)
    throw new Error(`${variableName} is not set. Set it to the program's install directory (see .ci/run).`);
  return path.resolve(directory);
}

/**
 * Starts a server in `options.cwd` and polls `readinessProbe`, a URL or a function, until it succeeds. The returned
 * function stops the server and deletes the directory. Its `runWhileStopped` method runs a callback between a stop and
 * a restart.
 */
export async function startService(command, args, options, readinessProbe) {
  const isReady = async () =>
    typeof readinessProbe === "string" ? (await fetch(readinessProbe)).ok : readinessProbe();
  const logFile = path.join(options.cwd, "service.log");
  const logDescriptor = openSync(logFile, "a");
  let killProcess: () => unknown;
  const stopService = async () => {
    await killProcess();
    rmSync(options.cwd, { recursive: true, force: true, maxRetries: 5 });
  };
  async function startProcess() {
    const child = spawn(command, args, { ...options, stdio: ["ignore", logDescriptor, logDescriptor] });
    await once(child, "spawn");
    const exitPromise = once(child, "exit");
    killProcess = () => {
      child.kill(options.killSignal ?? "SIGKILL");
      return exitPromise;
    };
    const deadline = Date.now() + START_TIMEOUT_MS;
    while (!(await isReady().catch(() => false))) {
      if (child.exitCode !== null || Date.now() > deadline) {
        const output = readFileSync(logFile, "utf8");
        await stopService();
        throw new Error(`${command} exited or was not ready within ${START_TIMEOUT_MS} ms:\n${output}`);
      }
      await sleep(100);
    }
  }
  async function runWhileStopped(callback) {
    await killProcess();
    try {
      await callback();
    } finally {
      await startProcess();
    }
  }
  await startProcess();
  return Object.assign(stopService, { runWhileStopped });
}
