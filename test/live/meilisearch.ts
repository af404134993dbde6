import { randomBytes } from "node:crypto";
import path from "node:path";
import { createServiceDirectory, findFreePort, getInstallPrefix, startService } from "./service.ts";

/** Starts Meilisearch on loopback from the conda environment in MEILISEARCH_PREFIX. */
export async function startMeilisearch() {
  const executable = path.join(getInstallPrefix("MEILISEARCH_PREFIX"), "bin/meilisearch");
  const listenAddress = `127.0.0.1:${await findFreePort()}`;
  const masterKey = randomBytes(16).toString("hex");
  const args = ["--http-addr", listenAddress, "--no-analytics", "--master-key", masterKey];
  const url = `http://${listenAddress}`;
  return {
    url,
    key: masterKey,
    stop: await startService(executable, args, { cwd: createServiceDirectory("meilisearch") }, `${url}/health`),
  };
}
