import { readFileSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { findFreePort } from "../../live/service.ts";
import {
  formatApiKeys,
  generateProjectFromConfig,
  sendHttpRequest,
  startHttpServer,
} from "../../support/http-server.ts";
import { startMockApi } from "../../support/mock-api.ts";
import { REPOSITORY_ROOT, SAMPLE_SPEC_PATH } from "../../support/paths.ts";

const deploymentDoc = readFileSync(path.join(REPOSITORY_ROOT, "docs/deployment.md"), "utf8");
const examples = [...deploymentDoc.matchAll(/^```yaml\n(.*?)^```/gms)]
  .map(([, text]) => text)
  .filter((text) => !/^(sources|apiVersion):/m.test(text))
  .map((text) => parse(text));
const api = await startMockApi();

test.each(examples.map((example) => [Object.keys(example.team ?? example).join(", "), example]))(
  "the %s example starts and rejects an unauthenticated request",
  async (_, example) => {
    const project = await generateProjectFromConfig({ sources: { toolshed: { spec: SAMPLE_SPEC_PATH } }, ...example });
    const { url } = await startHttpServer(project, {
      TOOLSHED_BASE_URL: api.url,
      MCP_API_KEYS: formatApiKeys("ann"),
      MCP_PUBLIC_URL: "https://mcp.example.com/mcp",
      MCP_STATE_KEY: "s".repeat(32),
      MCP_METRICS_PORT: "0",
      MCP_REDIS_URL: example.team?.redis ? `redis://127.0.0.1:${await findFreePort()}` : "",
      OTEL_EXPORTER_OTLP_ENDPOINT: api.url,
    });
    expect((await sendHttpRequest(url, { jsonrpc: "2.0", id: 1, method: "ping" })).status).toBe(401);
  },
);
