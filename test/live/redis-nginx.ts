import { writeFileSync } from "node:fs";
import path from "node:path";
import { Redis } from "ioredis";
import { createServiceDirectory, findFreePort, getInstallPrefix, startService } from "./service.ts";

/**
 * Starts Redis on loopback from the Debian packages unpacked in FRONT_PREFIX. The returned `url` uses the non-TLS port.
 */
export async function startRedis(extraArgs = []) {
  const installPrefix = getInstallPrefix("FRONT_PREFIX");
  const port = await findFreePort();
  const url = `redis://127.0.0.1:${port}`;
  const env = {
    LD_LIBRARY_PATH: ["x86_64", "aarch64"]
      .map((architecture) => `${installPrefix}/usr/lib/${architecture}-linux-gnu`)
      .join(":"),
  };
  const pingRedis = () => {
    const client = new Redis(url, { retryStrategy: null }).on("error", () => {});
    return client.ping().finally(() => client.disconnect());
  };
  const args = ["--bind", "127.0.0.1", "--port", `${port}`, "--save", "", ...extraArgs];
  const stop = await startService(
    `${installPrefix}/usr/bin/redis-server`,
    args,
    { cwd: createServiceDirectory("redis"), env },
    pingRedis,
  );
  return { url, stop };
}

/** Starts nginx on loopback `port` as a round-robin load balancer for `upstreamUrls`. */
export function startNginx(port, upstreamUrls) {
  const cwd = createServiceDirectory("nginx");
  const tempPathDirectives = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map(
    (kind) => `${kind}_temp_path ${kind};`,
  );
  writeFileSync(
    path.join(cwd, "nginx.conf"),
    `daemon off; master_process off; pid nginx.pid; error_log stderr;
events {}
http {
  access_log off; ${tempPathDirectives.join(" ")}
  upstream replicas { ${upstreamUrls.map((url) => `server ${new URL(url).host};`).join(" ")} }
  server {
    listen 127.0.0.1:${port};
    client_max_body_size 4m;
    location / { proxy_pass http://replicas; proxy_http_version 1.1; proxy_set_header Host $host; }
  }
}`,
  );
  const nginxPath = path.join(getInstallPrefix("FRONT_PREFIX"), "usr/sbin/nginx");
  return startService(
    nginxPath,
    ["-p", cwd, "-e", "stderr", "-c", "nginx.conf"],
    { cwd },
    `http://127.0.0.1:${port}/healthz`,
  );
}
