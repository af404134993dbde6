import { once } from "node:events";
import { readFileSync } from "node:fs";
import { connect } from "node:net";
import { createServer } from "node:tls";
import { Redis } from "ioredis";
import { expect, test } from "vitest";
import { createSampleProject } from "../runtime/http-server/sample-project.ts";
import { registerCleanup } from "../support/cleanup.ts";
import {
  ACCEPT_CONFIRMATION,
  connectHttpClient,
  createApiKey,
  createBearerHeader,
  formatApiKeys,
  sendHttpRequest,
  sendLatestProtocolRequest,
  startHttpServer,
  waitUntil,
} from "../support/http-server.ts";
import { startMockApi } from "../support/mock-api.ts";
import { createCertificate } from "./certificates.ts";
import { startRedis } from "./redis-nginx.ts";
import { findFreePort } from "./service.ts";

const CALLERS = ["ann", "bob", "cy", "dee", "eve", "flo"];
const api = await startMockApi();
const [project, { key, cert }] = await Promise.all([
  createSampleProject({ team: { redis: true } }),
  createCertificate("redis", "DNS:localhost"),
]);

async function startRedisNode(args = []) {
  const { url, stop } = await startRedis(args);
  const client = new Redis(url).on("error", () => {});
  registerCleanup(stop);
  registerCleanup(() => client.disconnect());
  return { port: Number(new URL(url).port), client };
}

/**
 * Starts three primaries with a third of the hash slots each. If `hasTls` is true, each node's `port` is its TLS port.
 */
async function startCluster(hasTls) {
  const nodes = [];
  for (const [index, slotRange] of [
    [0, 5460],
    [5461, 10922],
    [10923, 16383],
  ].entries()) {
    const [busPort, tlsPort] = [await findFreePort(), await findFreePort()];
    const tlsArgs = `--tls-port ${tlsPort} --tls-cluster yes --tls-auth-clients no`.split(" ");
    const certificateArgs = ["--tls-cert-file", cert, "--tls-key-file", key, "--tls-ca-cert-file", cert];
    const clusterArgs = ["--cluster-enabled", "yes", "--cluster-port", `${busPort}`];
    const { client, port } = await startRedisNode([
      ...clusterArgs,
      ...(hasTls ? [...tlsArgs, ...certificateArgs] : []),
    ]);
    nodes.push({ client, busPort, port: hasTls ? tlsPort : port });
    await client.call("CLUSTER", "ADDSLOTSRANGE", ...slotRange);
    if (index > 0) await client.call("CLUSTER", "MEET", "127.0.0.1", nodes[0].port, nodes[0].busPort);
  }
  for (const { client } of nodes) await waitUntil(async () => expect(await client.cluster("INFO")).toMatch(/state:ok/));
  return nodes;
}

function startReplicas(redisUrl) {
  const env = {
    SHED_BASE_URL: api.url,
    MCP_API_KEYS: formatApiKeys(...CALLERS, "max"),
    MCP_STATE_KEY: "s".repeat(32),
    MCP_CALLS_PER_MINUTE: "4",
    MCP_REDIS_URL: redisUrl,
    NODE_EXTRA_CA_CERTS: cert,
  };
  return Promise.all([startHttpServer(project, env), startHttpServer(project, env)]);
}

/** Sends six calls, alternating between `replicas`, and returns whether the rate limiter admitted each call. */
async function listAdmissions(replicas, caller) {
  const admissions = [];
  for (let index = 0; index < 6; index++) {
    const params = { name: "get_item", arguments: { item_id: "a" } };
    const { body } = await sendLatestProtocolRequest(
      replicas[index % 2].url,
      "tools/call",
      params,
      createBearerHeader(createApiKey(caller)),
    );
    admissions.push(!body.result.isError);
  }
  return admissions;
}
const EXPECTED_ADMISSIONS = [true, true, true, true, false, false];

test("rediss:// sends the host name in SNI", async () => {
  const { port } = await startRedisNode();
  const serverNames = new Set();
  const tlsProxy = createServer({ key: readFileSync(key), cert: readFileSync(cert) }, (socket) => {
    serverNames.add(socket.servername);
    socket
      .on("error", () => {})
      .pipe(connect(port, "127.0.0.1").on("error", () => {}))
      .pipe(socket);
  });
  await once(tlsProxy.listen(0, "127.0.0.1"), "listening");
  registerCleanup(() => void tlsProxy.close());
  const replicas = await startReplicas(`rediss://localhost:${tlsProxy.address().port}`);
  expect(await listAdmissions(replicas, "ann")).toEqual(EXPECTED_ADMISSIONS);
  expect([...serverNames]).toEqual(["localhost"]);

  const [hostMismatchReplica] = await startReplicas(`rediss://127.0.0.1:${tlsProxy.address().port}`);
  expect(hostMismatchReplica.getEvents("redis_unavailable")[0].error).toMatch(/does not match certificate/);
});

test.each([
  ["redis", false],
  ["rediss", true],
])("replicas share limits and encrypted messages through a cluster at %s://", async (scheme, hasTls) => {
  const nodes = await startCluster(hasTls);
  const replicas = await startReplicas(`${scheme}://localhost:${nodes[0].port}`);
  for (const caller of CALLERS) expect(await listAdmissions(replicas, caller)).toEqual(EXPECTED_ADMISSIONS);
  const keyCounts = await Promise.all(nodes.map(({ client }) => client.dbsize()));
  expect(keyCounts.filter((count) => count > 0).length).toBeGreaterThan(1);

  const publishedMessages = [];
  await nodes[0].client.on("pmessage", (_pattern, _channel, text) => publishedMessages.push(text)).psubscribe("*");
  // The first replica sends the elicitation request, and the response is routed to the second replica.
  const { client, callTool } = await connectHttpClient(replicas[0].url, {
    kind: "2025",
    token: createApiKey("max"),
    onElicitation: () => ACCEPT_CONFIRMATION,
  });
  const originalSend = client.transport.send.bind(client.transport);
  client.transport.send = (message) =>
    "result" in message
      ? sendHttpRequest(replicas[1].url, message, createBearerHeader(createApiKey("max")))
      : originalSend(message);
  await callTool("delete_item", { item_id: "a" });
  expect(api.getRequestLines().at(-1)).toBe("DELETE /items/a");
  await waitUntil(() => expect(publishedMessages).toHaveLength(1));
  expect(publishedMessages[0] + Buffer.from(publishedMessages[0], "base64")).not.toMatch(/confirm|max/);
  for (const replica of replicas) expect(replica.getEvents("redis_unavailable")).toEqual([]);
});
