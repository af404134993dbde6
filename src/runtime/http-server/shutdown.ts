import type { Server, ServerResponse } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { exitProcess, onTermination, waitUntil } from "../termination.js";
import type { RequestContext, ServerContext } from "./context.js";

const STEP_DELAY_MS = 25;
/** Time allowed for flushing streams and traces. */
const SHUTDOWN_HOOK_TIMEOUT_MS = 2000;

/** On a termination signal, stops accepting connections and exits after in-flight requests complete. */
export class GracefulShutdown {
  hasStarted = false;
  private readonly inFlightResponses = new Set<ServerResponse>();
  private readonly gracePeriodMs: number;

  constructor(private readonly serverContext: ServerContext) {
    // The default stays below the 30-second termination grace period of Kubernetes.
    this.gracePeriodMs = serverContext.service.settings.getNumber("MCP_SHUTDOWN_SECONDS", 0, 25) * 1000;
  }

  registerSignalHandler(server: Server): void {
    onTermination(() => this.stopServer(server));
  }

  trackRequest({ request, response }: RequestContext): void {
    if (this.hasStarted) response.setHeader("connection", "close");
    // Subscription streams never complete, so shutdown does not wait for them.
    if (request.method !== "POST" || request.headers["mcp-method"] === "subscriptions/listen") return;
    this.inFlightResponses.add(response);
    response.once("close", () => this.inFlightResponses.delete(response));
  }

  private async stopServer(server: Server): Promise<void> {
    this.hasStarted = true;
    const { service, shutdownHooks, disconnectedTransports } = this.serverContext;
    service.log("info", "stopping", { calls: service.runningCount });
    server.close();
    for (const response of this.inFlightResponses) if (!response.headersSent) response.setHeader("connection", "close");
    await waitUntil(() => this.inFlightResponses.size + service.runningCount === 0, this.gracePeriodMs);
    const unfinishedCallCount = service.runningCount;
    // Destroying a response cancels its call, which is then recorded in the audit log.
    for (const response of this.inFlightResponses) response.destroy();
    await sleep(STEP_DELAY_MS);
    for (const transport of disconnectedTransports) transport.onclose?.();
    await sleep(STEP_DELAY_MS);
    await Promise.race([
      Promise.allSettled(shutdownHooks.map(async (runHook) => runHook())),
      sleep(SHUTDOWN_HOOK_TIMEOUT_MS),
    ]);
    await sleep(STEP_DELAY_MS);
    service.log(unfinishedCallCount > 0 ? "warn" : "info", "stopped", { unfinished: unfinishedCallCount });
    await exitProcess(service, unfinishedCallCount);
  }
}
