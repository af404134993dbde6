import path from "node:path";
import { createServiceDirectory, findFreePort, getInstallPrefix, startService } from "./service.ts";

/** Starts a Prefect server on loopback from the conda environment in PREFECT_PREFIX. */
export async function startPrefect() {
  const binDirectory = path.join(getInstallPrefix("PREFECT_PREFIX"), "bin");
  const cwd = createServiceDirectory("prefect");
  const port = await findFreePort();
  const env = {
    PATH: `${binDirectory}:${process.env.PATH}`,
    HOME: cwd,
    PREFECT_HOME: cwd,
    PREFECT_SERVER_ANALYTICS_ENABLED: "false",
    PREFECT_UI_ENABLED: "false",
    DO_NOT_TRACK: "1",
  };
  const args = ["server", "start", "--host", "127.0.0.1", "--port", `${port}`, "--no-services"];
  const url = `http://127.0.0.1:${port}/api`;
  return { url, stop: await startService(path.join(binDirectory, "prefect"), args, { cwd, env }, `${url}/health`) };
}
