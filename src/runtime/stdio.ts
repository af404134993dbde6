import type { Server } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import type { Customisation, OperationTypes } from "./definition.js";
import { createHeapTuner } from "./heap-tuning.js";
import { ignoreStderrErrors, reportStartupError } from "./log.js";
import { createServer } from "./protocol.js";
import type { ServerDefinition } from "./server-definition.js";
import { Service } from "./service.js";
import { loadSettings } from "./settings.js";
import { exitProcess, onTermination, waitUntil } from "./termination.js";

/** The SDK's clients send SIGKILL two seconds after SIGTERM. */
const DEFAULT_SHUTDOWN_SECONDS = 1;

/** Serves over stdio until the client disconnects. `.env` is read from `projectDirectory`. */
export async function startServer<Sources extends OperationTypes<Sources>>(
  definition: ServerDefinition,
  loadCustomisation: () => Promise<Customisation<Sources>>,
  projectDirectory?: string,
): Promise<Service | undefined> {
  // Redirect the console before custom code loads, because any other output on stdout corrupts the protocol stream.
  for (const method of ["log", "info", "debug", "dir"] as const) console[method] = console.error;
  ignoreStderrErrors();
  try {
    const customisation = (await loadCustomisation()) as Customisation;
    const service = new Service(definition, customisation, await loadSettings(definition, projectDirectory));
    await service.withholdGuarded();
    const { permittedTools, listedTools, policy } = service.registry;
    if (service.settings.auditFile) (await import("./middleware/audit.js")).startAuditLog(service);
    service.observers.push(createHeapTuner());
    const createConnectionServer = (): Server => {
      const server = createServer(service);
      if (definition.isWatched) service.watchers.add(() => void server.sendToolListChanged().catch(() => {}));
      return server;
    };
    registerShutdownHandler(service);
    serveStdio(createConnectionServer, {
      onerror: ({ message }) => service.log("error", "protocol_error", { error: message }),
    });
    service.log("info", "started", {
      server: definition.name,
      access: policy.access,
      tools: permittedTools.length,
      listed: listedTools.length,
    });
    return service;
  } catch (error) {
    reportStartupError(error);
    return undefined;
  }
}

function registerShutdownHandler(service: Service): void {
  const timeoutMs = service.settings.getNumber("MCP_SHUTDOWN_SECONDS", 0, DEFAULT_SHUTDOWN_SECONDS) * 1000;
  onTermination(async () => {
    process.stdin.pause();
    await waitUntil(() => service.runningCount === 0, timeoutMs);
    // stdout may still have buffered results.
    await waitUntil(() => process.stdout.writableLength === 0, service.runningCount === 0 ? timeoutMs : 0);
    await exitProcess(service);
  });
}
