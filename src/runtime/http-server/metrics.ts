import { createServer } from "node:http";
import { Counter, collectDefaultMetrics, Gauge, Histogram, Registry } from "prom-client";
import { GATEWAY_CALL_TOOLS, SEARCH_TOOL } from "../gateway-tools.js";
import type { ServerContext } from "./context.js";
import { startListening } from "./server-address.js";

/** The default port of OpenTelemetry's Prometheus exporter. */
const DEFAULT_PORT = 9464;
const DURATION_BUCKETS_SECONDS = [0.005, 0.025, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60];

/** Uses a separate port, so that an ingress does not expose the metrics. No label identifies a caller. */
export async function serveMetrics({ service, address }: ServerContext): Promise<void> {
  const registry = new Registry();
  const registers = [registry];
  collectDefaultMetrics({ register: registry });
  const callCounter = new Counter({
    name: "mcp_tool_calls_total",
    help: "Number of completed tool calls.",
    labelNames: ["tool", "outcome"],
    registers,
  });
  const durationHistogram = new Histogram({
    name: "mcp_tool_call_duration_seconds",
    help: "Tool call duration in seconds.",
    labelNames: ["tool"],
    buckets: DURATION_BUCKETS_SECONDS,
    registers,
  });
  const operationCounter = new Counter({
    name: "mcp_upstream_operations_total",
    help: "Number of operations sent to upstream sources.",
    labelNames: ["source", "outcome"],
    registers,
  });
  const inFlightGauge = new Gauge({
    name: "mcp_tool_calls_in_flight",
    help: "Number of tool calls in progress.",
    registers,
  });
  const gatewayToolNames = [SEARCH_TOOL, ...GATEWAY_CALL_TOOLS].map(({ name }) => name);
  service.observers.push(({ tool: name, outcome, durationMs, operations }) => {
    // Map unknown tool names to one label value, so that callers cannot create unbounded time series.
    const tool = service.registry.findTool(name)?.name ?? (gatewayToolNames.includes(name) ? name : "unknown");
    callCounter.inc({ tool, outcome });
    durationHistogram.observe({ tool }, durationMs / 1000);
    for (const { source, state } of operations)
      operationCounter.inc({ source, outcome: state === "succeeded" ? "ok" : "failed" });
  });

  const server = createServer(async ({ url }, response) => {
    if (url?.split("?", 1)[0] !== "/metrics") return void response.writeHead(404).end();
    inFlightGauge.set(service.runningCount);
    response.writeHead(200, { "content-type": registry.contentType }).end(await registry.metrics());
  });
  const port = service.settings.getNumber("MCP_METRICS_PORT", 0, DEFAULT_PORT);
  service.log("info", "metrics", { url: `${await startListening(server, { host: address.host, port })}/metrics` });
}
