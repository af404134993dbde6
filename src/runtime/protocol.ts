import {
  type CacheHint,
  CLIENT_CAPABILITIES_META_KEY,
  type ClientCapabilities,
  type GetPromptResult,
  type jsonSchemaValidator,
  type ListToolsResult,
  type Prompt,
  ProtocolError,
  ProtocolErrorCode,
  type ReadResourceResult,
  type Resource,
  type ResourceTemplateType,
  Server,
  type ServerContext,
} from "@modelcontextprotocol/server";
import type { Caller } from "./caller.js";
import { ElicitationUnsupportedError, InputRequiredError } from "./errors.js";
import { buildInstructions } from "./instructions.js";
import { requireModule } from "./require-module.js";
import { type CallRequest, type Service, UnknownToolError } from "./service.js";
import type { ToolRegistry } from "./tool-registry.js";

/** Only the SDK's `elicitInput` uses a validator, and loading the default one takes 10% of startup time. */
const UNSUPPORTED_VALIDATOR: jsonSchemaValidator = {
  getValidator() {
    throw new Error("getValidator is unsupported: the server validates elicitation responses directly.");
  },
};

export interface ConnectionOptions {
  caller?: Caller;
  /** The capabilities that a 2025 client declared in an `initialize` request on another connection. */
  capabilities?: ClientCapabilities;
  cacheHints?: Record<string, CacheHint>;
}

/** The exports of optional-modules.ts. */
interface ProtocolModules {
  prompts?: {
    listPrompts(service: Service, caller?: Caller): Prompt[];
    getPrompt(service: Service, name: string, args: Record<string, string>, caller?: Caller): GetPromptResult;
  };
  resources?: {
    listResources(service: Service, caller?: Caller): Promise<Resource[]>;
    listResourceTemplates(service: Service, caller?: Caller): ResourceTemplateType[];
    readResource(service: Service, uri: string, request: CallRequest): Promise<ReadResourceResult>;
  };
}

/** Cached because each HTTP request creates a new connection. */
const instructionsCache = new WeakMap<ToolRegistry, string>();

/** Creates the MCP server that exposes `service` on one connection. */
export function createServer(service: Service, { caller, capabilities, cacheHints }: ConnectionOptions = {}): Server {
  const { definition } = service;
  const registry = service.directoryOf(caller);
  if (!instructionsCache.has(registry)) instructionsCache.set(registry, buildInstructions(definition, registry));
  const { name, title, version } = definition;
  const hasResources = Boolean(definition.resources?.length || definition.documents);
  const hasPrompts = Boolean(definition.prompts?.length);
  const server = new Server(
    { name, title, version },
    {
      capabilities: {
        tools: definition.isWatched ? { listChanged: true } : {},
        ...(hasResources && { resources: {} }),
        ...(hasPrompts && { prompts: {} }),
      },
      instructions: instructionsCache.get(registry),
      jsonSchemaValidator: UNSUPPORTED_VALIDATOR,
      cacheHints,
      openTelemetry: service.sender !== undefined,
    },
  );

  function createCallRequest(context: ServerContext): CallRequest {
    const { mcpReq } = context;
    const progressToken = mcpReq._meta?.progressToken;
    const onProgress = (pollCount: number): void => {
      if (progressToken === undefined) return;
      const notificationParams = { progressToken, progress: pollCount, message: "The job is still running." };
      mcpReq.notify({ method: "notifications/progress", params: notificationParams }).catch(() => {});
    };
    const envelope = mcpReq.envelope as Record<string, ClientCapabilities> | undefined;
    const clientCapabilities =
      envelope?.[CLIENT_CAPABILITIES_META_KEY] ?? capabilities ?? server.getClientCapabilities();
    const requestConfirmation: CallRequest["requestConfirmation"] = async (confirmationRequest) =>
      (await import("./middleware/elicitation.js")).elicitConfirmation(confirmationRequest, context, service);
    return {
      signal: mcpReq.signal,
      onProgress,
      caller,
      requestConfirmation: hasFormElicitation(clientCapabilities) ? requestConfirmation : undefined,
      // Only requests of protocol revision 2026-07-28 have an envelope.
      shouldThrowCapabilityErrors: envelope !== undefined,
    };
  }

  const listTools = () => service.directoryOf(caller).getListings() as ListToolsResult["tools"];
  server.setRequestHandler("tools/list", createListHandler("tools", listTools));
  server.setRequestHandler("tools/call", ({ params }, context) =>
    service.callTool(params.name, params.arguments ?? {}, createCallRequest(context)).catch(handleCallError),
  );

  if (hasResources) {
    const importResources = async () => requireModule(await importModules(), "resources");
    const listResources = async () => (await importResources()).listResources(service, caller);
    const listTemplates = async () => (await importResources()).listResourceTemplates(service, caller);
    server.setRequestHandler("resources/list", createListHandler("resources", listResources));
    server.setRequestHandler("resources/templates/list", createListHandler("resourceTemplates", listTemplates));
    server.setRequestHandler("resources/read", async ({ params }, context) =>
      (await importResources()).readResource(service, params.uri, createCallRequest(context)).catch(handleCallError),
    );
  }
  if (hasPrompts) {
    const importPrompts = async () => requireModule(await importModules(), "prompts");
    const listPrompts = async () => (await importPrompts()).listPrompts(service, caller);
    server.setRequestHandler("prompts/list", createListHandler("prompts", listPrompts));
    server.setRequestHandler("prompts/get", async ({ params }) =>
      (await importPrompts()).getPrompt(service, params.name, params.arguments ?? {}, caller),
    );
  }
  return server;
}

function importModules(): Promise<ProtocolModules> {
  return import("./optional-modules.js");
}

/** An elicitation capability without a mode implies form mode. */
export function hasFormElicitation({ elicitation }: ClientCapabilities = {}): boolean {
  return Boolean(elicitation && (elicitation.form || !elicitation.url));
}

/** Rejects any cursor, because list responses are never paginated. */
function createListHandler<Key extends string, Item>(
  key: Key,
  listItems: () => Item[] | Promise<Item[]>,
): (request: { params?: { cursor?: string } }) => Promise<Record<Key, Item[]>> {
  return async ({ params }) => {
    if (params?.cursor)
      throw new ProtocolError(ProtocolErrorCode.InvalidParams, "Invalid cursor: this list has one page. Omit cursor.");
    return { [key]: await listItems() } as Record<Key, Item[]>;
  };
}

function handleCallError(error: unknown): InputRequiredError["result"] {
  if (error instanceof InputRequiredError) return error.result;
  if (error instanceof ElicitationUnsupportedError) {
    const data = { requiredCapabilities: { elicitation: { form: {} } } };
    throw new ProtocolError(ProtocolErrorCode.MissingRequiredClientCapability, error.message, data);
  }
  throw error instanceof UnknownToolError ? new ProtocolError(ProtocolErrorCode.InvalidParams, error.message) : error;
}
