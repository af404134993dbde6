import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer as createPlainServer } from "node:http";
import { createServer } from "node:https";
import { connect } from "node:net";
import { beforeEach, expect, test } from "vitest";
import { registerCleanup } from "../support/cleanup.ts";
import { generateTempProject, getToolReport } from "../support/cli.ts";
import { connectStdioClient as connectClient, getServerEntryPath, startProjectServer } from "../support/client.ts";
import { createOpenApiSpec } from "../support/spec.ts";
import { findToolsByOperation } from "../support/tool-lookup.ts";
import { createCertificate } from "./certificates.ts";

async function listenOnFreePort(server): Promise<number> {
  await once(server.listen(0, "127.0.0.1"), "listening");
  registerCleanup(() => server.close().closeAllConnections());
  return server.address().port;
}

const [serverCertificate, clientCertificate, unrelatedCertificate] = await Promise.all([
  createCertificate("api", "IP:127.0.0.1,DNS:api.localhost"),
  createCertificate("tools"),
  createCertificate("unrelated"),
]);
const tlsOptions = {
  key: readFileSync(serverCertificate.key),
  cert: readFileSync(serverCertificate.cert),
  ca: readFileSync(clientCertificate.cert),
  requestCert: true,
  rejectUnauthorized: false,
};
const sendJson = (response, body) =>
  response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify(body));
const sendClientName = ({ socket }, response) =>
  sendJson(response, { who: socket.authorized ? socket.getPeerCertificate().subject.CN : "nobody" });
const redirectPort = await listenOnFreePort(createServer(tlsOptions, sendClientName));
const port = await listenOnFreePort(
  createServer(tlsOptions, (request, response) =>
    request.url === "/moved"
      ? response.writeHead(302, { location: `https://127.0.0.1:${redirectPort}/` }).end()
      : sendClientName(request, response),
  ),
);

let connectRequests = [];
/** Overrides the proxy's CONNECT handling. `openTunnel` is the default behavior. */
let onConnect: (socket, openTunnel) => void;
beforeEach(() => {
  connectRequests = [];
  onConnect = (_socket, openTunnel) => openTunnel();
});
const PROXY_AUTHORIZATION = `Basic ${btoa("me:proxy@pass")}`;
const handleProxyRequest = ({ url, headers }, response) =>
  headers["proxy-authorization"] === PROXY_AUTHORIZATION
    ? sendJson(response, { asked: url, host: headers.host })
    : response.writeHead(407).end();
function handleConnect({ url, headers }, socket) {
  connectRequests.push(`${url} ${headers["proxy-authorization"]}`);
  registerCleanup(() => socket.destroy());
  socket.on("error", () => {});
  onConnect(socket, () => {
    const upstreamSocket = connect(port, "127.0.0.1", () => socket.write("HTTP/1.1 200 OK\r\n\r\n"));
    socket.pipe(upstreamSocket.on("error", () => {})).pipe(socket);
  });
}
const proxyUrl = `http://me:proxy%40pass@127.0.0.1:${await listenOnFreePort(createPlainServer(handleProxyRequest).on("connect", handleConnect))}`;
const tlsProxyUrl = `https://me:proxy%40pass@127.0.0.1:${await listenOnFreePort(createServer(tlsOptions, handleProxyRequest).on("connect", handleConnect))}`;

const project = await generateTempProject(
  createOpenApiSpec({ "GET /weather": {}, "GET /moved": {}, "POST /alerts": {} }),
  "--name",
  "mock",
);
const caEnv = { MOCK_BASE_URL: `https://127.0.0.1:${port}`, MOCK_CA_FILE: serverCertificate.cert };
const mutualTlsEnv = {
  ...caEnv,
  MOCK_CLIENT_CERT_FILE: clientCertificate.cert,
  MOCK_CLIENT_KEY_FILE: clientCertificate.key,
};
const { tools } = await getToolReport(project, "--access", "all");
async function callOperation(operation, env) {
  const { client } = await connectClient([getServerEntryPath(project)], { MCP_ACCESS: "all", ...env });
  const { structuredContent } = await client.callTool({ name: findToolsByOperation(tools, operation)[0].name });
  await client.close();
  return structuredContent;
}
const getWeather = (env) => callOperation("GET /weather", env);

test("uses a source's CA and client certificate, and does not send the certificate cross-origin", async () => {
  expect(await getWeather(caEnv)).toEqual({ data: { who: "nobody" } });
  const server = await startProjectServer(project, mutualTlsEnv);
  expect(await server.callExpectingSuccess("GET /weather")).toEqual({ data: { who: "tools" } });
  expect(await server.callExpectingSuccess("GET /moved")).toEqual({ data: { who: "nobody" } });
});

test("tunnels mutual TLS through HTTPS_PROXY, except for loopback addresses", async () => {
  const hostnameEnv = { ...mutualTlsEnv, MOCK_BASE_URL: `https://api.localhost:${port}`, HTTPS_PROXY: proxyUrl };
  expect(await getWeather(hostnameEnv)).toEqual({ data: { who: "tools" } });
  expect(await getWeather({ ...mutualTlsEnv, HTTPS_PROXY: proxyUrl })).toEqual({ data: { who: "tools" } });
  expect(connectRequests).toEqual([`api.localhost:${port} ${PROXY_AUTHORIZATION}`]);
  expect((await getWeather({ ...hostnameEnv, MOCK_CA_FILE: "" })).error).toMatch(/SELF_SIGNED/);
});

test("trusts a source's CA in addition to NODE_EXTRA_CA_CERTS", async () => {
  const env = { ...caEnv, MOCK_CA_FILE: unrelatedCertificate.cert, NODE_EXTRA_CA_CERTS: serverCertificate.cert };
  expect(await getWeather(env)).toEqual({ data: { who: "nobody" } });
});

test.each([
  ["plain", proxyUrl],
  ["TLS", tlsProxyUrl],
  ["upper-case", proxyUrl.replace("http", "HTTP")],
])("supports a per-source proxy with a %s URL", async (_, proxy) => {
  const env = { ...mutualTlsEnv, MOCK_PROXY: proxy, NODE_EXTRA_CA_CERTS: serverCertificate.cert };
  const host = `127.0.0.1:${port}`;
  expect(await getWeather({ ...env, MOCK_BASE_URL: `http://${host}` })).toEqual({
    data: { asked: `http://${host}/weather`, host },
  });
  expect(await getWeather(env)).toEqual({ data: { who: "tools" } });
  expect(connectRequests).toEqual([`${host} ${PROXY_AUTHORIZATION}`]);
});

test("the idle socket timeout does not apply while a proxy opens a tunnel", async () => {
  onConnect = (_socket, openTunnel) => setTimeout(openTunnel, 4500);
  expect(await getWeather({ ...mutualTlsEnv, MOCK_PROXY: proxyUrl })).toEqual({ data: { who: "tools" } });
  expect(connectRequests).toHaveLength(1);
});

test.each([
  ["rejects the credentials", (socket) => socket.end("HTTP/1.1 407 Proxy Authentication Required\r\n\r\n"), /407/],
  ["cannot reach the API", (socket) => socket.end("HTTP/1.1 502 Bad Gateway\r\n\r\n"), /502/],
  ["closes the connection", (socket) => socket.end(), /proxy/],
  ["resets the connection", (socket) => socket.resetAndDestroy(), /ECONNRESET/],
])("reports a write as not sent if the proxy %s", async (_, failConnection, expectedError) => {
  onConnect = failConnection;
  const { error } = await callOperation("POST /alerts", { ...mutualTlsEnv, MOCK_PROXY: proxyUrl });
  expect(error).toMatch(/Request not sent/);
  expect(error).toMatch(expectedError);
  expect(error).not.toMatch(/may have been applied|pass/);
});

test("reports a plain HTTP write as not sent if the proxy rejects the credentials", async () => {
  const env = { MOCK_BASE_URL: `http://127.0.0.1:${port}`, MOCK_PROXY: proxyUrl.replace("me:", "other:") };
  expect((await callOperation("POST /alerts", env)).error).toMatch(/Request not sent.*proxy.*407/);
});

test.each([
  [{ MOCK_CA_FILE: "missing.pem" }, /MOCK_CA_FILE cannot be read \(ENOENT\)/],
  [{ MOCK_CA_FILE: serverCertificate.key }, /MOCK_CA_FILE contains no PEM certificate/],
  [{ MOCK_CLIENT_KEY_FILE: serverCertificate.key }, /MOCK_CLIENT_CERT_FILE and _KEY_FILE cannot be loaded/],
  [{ MOCK_PROXY: "socks5://127.0.0.1:1" }, /must be an http or https URL/],
])("names the invalid environment variable in %j", async (invalidEnv, expectedError) => {
  expect((await getWeather({ ...mutualTlsEnv, ...invalidEnv })).error).toMatch(expectedError);
});
