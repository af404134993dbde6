import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:https";
import { expect, test } from "vitest";
import { registerCleanup } from "../support/cleanup.ts";
import { generateTempProject, getStdout, runMcpgen } from "../support/cli.ts";
import { startProjectServer } from "../support/client.ts";
import { createTempDirectory } from "../support/files.ts";
import { createOpenApiSpec } from "../support/spec.ts";
import { createCertificate } from "./certificates.ts";

const [{ key, cert }, clientCertificate] = await Promise.all([
  createCertificate("api", "IP:127.0.0.1"),
  createCertificate("tools"),
]);

/** Starts an HTTPS mock API and returns its spec URL. */
async function startApi(options = {}) {
  const api = createServer({ key: readFileSync(key), cert: readFileSync(cert), ...options }, ({ url }, response) => {
    response.setHeader("content-type", "application/json");
    response.end(JSON.stringify(url === "/spec.json" ? createOpenApiSpec({ "GET /weather": {} }) : { degrees: 4 }));
  });
  await once(api.listen(0, "127.0.0.1"), "listening");
  registerCleanup(() => api.close().closeAllConnections());
  return `https://127.0.0.1:${api.address().port}/spec.json`;
}
const specUrl = await startApi();

test("rejects a spec URL with an untrusted CA and suggests --ca", async () => {
  await expect(generateTempProject(specUrl)).rejects.toThrow(/Exit status 2.*--ca FILE/);
});

test("a server calls an API over TLS only if it trusts the certificate", async () => {
  const project = await generateTempProject(specUrl, "--ca", cert);
  const serverWithCa = await startProjectServer(project, { NODE_EXTRA_CA_CERTS: cert });
  expect(await serverWithCa.callExpectingSuccess("GET /weather")).toEqual({ data: { degrees: 4 } });
  const { error } = await (await startProjectServer(project)).callExpectingError("GET /weather");
  expect(error).toMatch(/Request not sent.*SELF_SIGNED_CERT/);
});

test("--ca adds to NODE_EXTRA_CA_CERTS", async () => {
  const toolsCommand = runMcpgen(["tools", specUrl, "--ca", clientCertificate.cert], {
    env: { NODE_EXTRA_CA_CERTS: cert },
  });
  expect(await getStdout(toolsCommand)).toContain("get_weather");
});

test("downloads a spec with the source's CA from .env and its client certificate", async () => {
  const mutualTlsSpecUrl = await startApi({ ca: readFileSync(clientCertificate.cert), requestCert: true });
  const project = createTempDirectory({
    "mcpgen.yaml": { sources: { sky: { spec: mutualTlsSpecUrl } } },
    "ca.pem": readFileSync(cert),
    ".env": "SKY_CA_FILE=ca.pem",
  });
  const env = { SKY_CLIENT_CERT_FILE: clientCertificate.cert, SKY_CLIENT_KEY_FILE: clientCertificate.key };
  expect((await runMcpgen(["generate", "-o", project])).stderr).toMatch(/_CLIENT_CERT_FILE/);
  await getStdout(runMcpgen(["generate", "-o", project], { env }));
  expect(await (await startProjectServer(project, env)).callExpectingSuccess("GET /weather")).toEqual({
    data: { degrees: 4 },
  });
});
