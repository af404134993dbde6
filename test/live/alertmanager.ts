import { writeFileSync } from "node:fs";
import path from "node:path";
import { createServiceDirectory, findFreePort, getInstallPrefix, startService } from "./service.ts";

/** Starts Alertmanager on loopback from the Debian package unpacked in ALERTMANAGER_PREFIX. Requires root. */
export async function startAlertmanager() {
  const usrDirectory = path.join(getInstallPrefix("ALERTMANAGER_PREFIX"), "usr");
  const directory = createServiceDirectory("alertmanager");
  const listenAddress = `127.0.0.1:${await findFreePort()}`;
  writeFileSync(path.join(directory, "alertmanager.yml"), "route:\n  receiver: none\nreceivers:\n  - name: none\n");
  // Alertmanager loads its templates from /usr/share, so the package's directory is bind-mounted there in a mount
  // namespace.
  const unshareArgs = [
    "--mount",
    "sh",
    "-c",
    'mount --bind "$0" /usr/share && exec "$@"',
    path.join(usrDirectory, "share"),
  ];
  const command = [
    path.join(usrDirectory, "bin/prometheus-alertmanager"),
    "--config.file=alertmanager.yml",
    "--storage.path=data",
    `--web.listen-address=${listenAddress}`,
    // Disables clustering, which would listen on all interfaces.
    "--cluster.listen-address=",
  ];
  const url = `http://${listenAddress}`;
  return {
    url,
    stop: await startService("unshare", [...unshareArgs, ...command], { cwd: directory }, `${url}/-/ready`),
  };
}
