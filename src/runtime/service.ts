import { getOwnProperty, type Json } from "../json/values.js";
import type { Tool } from "../model/tool.js";
import { isEffectAllowed } from "../plan/access.js";
import { formatSuggestion } from "../text/suggestion.js";
import type { ToolArguments } from "./arguments/bindings.js";
import type { Caller } from "./caller.js";
import type { Customisation } from "./definition.js";
import {
  CallRejectedError,
  ElicitationUnsupportedError,
  getErrorMessage,
  InputRequiredError,
  ToolError,
} from "./errors.js";
import type { CallOptions, ToolExecutor } from "./executor.js";
import { GATEWAY_CALL_TOOLS, type GatewayCallTool, SEARCH_TOOL } from "./gateway-tools.js";
import { createLogger, type Logger } from "./log.js";
import { type BackendSender, CallContext } from "./middleware/call-context.js";
import { type CallRecord, listWriteEffects } from "./middleware/call-record.js";
import type { ConfirmationRequest } from "./middleware/confirmation.js";
import type { HmacSigner } from "./middleware/hmac-signer.js";
import { LocalRateLimiter, type RateLimiter } from "./middleware/rate-limiter.js";
import { isCustomTool, type RegisteredTool } from "./registered-tool.js";
import { createErrorResult, type ToolResult } from "./results/result.js";
import { getEffectiveAccess } from "./roles.js";
import type { ToolSearch } from "./search/tool-search.js";
import { SecretRegistry } from "./secrets.js";
import type { ServerDefinition } from "./server-definition.js";
import type { ServerSettings } from "./settings.js";
import { type AccessPolicy, ToolRegistry } from "./tool-registry.js";

const GUARD_CHECK_TIMEOUT_MS = 2000;

export class UnknownToolError extends Error {}

export interface CallRequest extends Omit<CallOptions, "dispatcher"> {
  caller?: Caller;
  /** Resolves to true if the user confirms. Undefined if the client does not support elicitation. */
  requestConfirmation?(request: ConfirmationRequest): Promise<boolean>;
  /** Throw `ElicitationUnsupportedError` instead of returning it as a result. */
  shouldThrowCapabilityErrors?: boolean;
}

/** Bounds the cache, because callers can produce many role combinations by selecting OAuth scopes. */
const MAX_CACHED_REGISTRIES = 256;

/** The transport-independent server core. Every tool call passes through `callTool`. */
export class Service {
  /** Applies only the server settings. Used for callers without roles. */
  registry: ToolRegistry;
  /** Called after the tool definitions are reloaded. */
  readonly watchers = new Set<() => void>();
  readonly log: Logger;
  readonly secrets = new SecretRegistry();
  /** Called with the record of each finished call. */
  readonly observers: ((record: CallRecord) => void)[] = [];
  limiter: RateLimiter = new LocalRateLimiter();
  /** Defined if cursors are signed. */
  signer?: HmacSigner;
  /** Defined if replicas share a store of consumed confirmation tickets. */
  consumeTicket?: (ticket: string, ttlMs: number) => Promise<boolean>;
  /** Defined if tracing is enabled. */
  sender?: BackendSender;
  /** Maps each running call to its start time. */
  private readonly runningCalls = new Map<CallRecord, number>();
  private executor?: Promise<ToolExecutor>;
  private readonly registryCache = new Map<string, ToolRegistry>();
  private readonly searchCache = new WeakMap<ToolRegistry, Promise<ToolSearch>>();

  constructor(
    public definition: ServerDefinition,
    readonly customisation: Customisation,
    readonly settings: ServerSettings,
  ) {
    this.registry = this.createRegistry(settings);
    this.log = createLogger(settings.logLevel, this.secrets);
  }

  get runningCount(): number {
    return this.runningCalls.size;
  }

  /** Logs and audits running calls as cancelled. Call this before the process exits. */
  recordUnfinishedCalls(): void {
    for (const [record, startTime] of this.runningCalls) {
      record.outcome = "cancelled";
      this.logFailure(record, startTime, "The server shut down before the call completed.");
      this.finishCall(record, startTime);
    }
  }

  /** Replaces the definition. Running calls continue to use the previous one. */
  redefine(definition: ServerDefinition): void {
    const previousReasons = [...(this.registry.policy.disabledReasons ?? [])];
    const disabledReasons = new Map(
      previousReasons.filter(([name]) => definition.tools.some((tool) => tool.name === name)),
    );
    this.registry = this.createRegistry({ ...this.settings, disabledReasons }, definition);
    this.definition = definition;
    this.executor = undefined;
    this.registryCache.clear();
    for (const watcher of this.watchers) watcher();
  }

  /** Disables the guarded tools that fail their backend's check. After a timeout, each call runs the check. */
  async withholdGuarded(): Promise<void> {
    const disabledReasons = new Map<string, string>();
    const guardedTools = this.registry.permittedTools.filter((tool): tool is Tool => tool.isGuarded === true);
    if (guardedTools.length === 0) return;
    const signal = AbortSignal.timeout(GUARD_CHECK_TIMEOUT_MS);
    const guardChecks = guardedTools.map(async (tool) => {
      const reason = await (await this.loadExecutor()).getDisabledReason(tool, signal).catch(() => undefined);
      if (reason === undefined || signal.aborted) return;
      disabledReasons.set(tool.name, reason);
      this.log("warn", "tool_withheld", { tool: tool.name, reason });
    });
    await Promise.race([Promise.all(guardChecks), new Promise((resolve) => signal.addEventListener("abort", resolve))]);
    if (disabledReasons.size > 0) this.registry = this.createRegistry({ ...this.settings, disabledReasons });
  }

  directoryOf(caller?: Caller): ToolRegistry {
    if (!caller?.roles) return this.registry;
    const cacheKey = caller.roles.join("\n");
    let registry = this.registryCache.get(cacheKey);
    if (!registry) {
      const roles = caller.roles.flatMap((name) => getOwnProperty(this.definition.team?.roles, name) ?? []);
      const access = getEffectiveAccess(roles, this.settings.access);
      registry = this.createRegistry({ ...this.registry.policy, access, roles });
      if (this.registryCache.size >= MAX_CACHED_REGISTRIES) this.registryCache.clear();
      this.registryCache.set(cacheKey, registry);
    }
    return registry;
  }

  /** Returns tool errors as results. Throws only errors that map to a protocol-level response. */
  async callTool(name: string, args: ToolArguments, request: CallRequest): Promise<ToolResult> {
    const startTime = performance.now();
    const { caller, signal } = request;
    const { localCaller, limits } = this.settings;
    const record: CallRecord = {
      caller: caller ?? localCaller,
      tool: name,
      args,
      operations: [],
      outcome: "ok",
      durationMs: 0,
    };
    const callContext = new CallContext(this.directoryOf(caller), record, this.signer, this.sender);
    let releaseSlot: (() => void) | undefined;
    this.runningCalls.set(record, startTime);
    try {
      releaseSlot = await this.limiter.acquireSlot(caller?.id ?? "", limits[caller ? "verified" : "local"]);
      const result = await this.dispatchCall(callContext, request);
      this.log("debug", "call", { tool: name, ms: Math.round(performance.now() - startTime) });
      return result;
    } catch (error) {
      record.outcome = getCallOutcome(error, signal);
      if (error instanceof UnknownToolError || error instanceof InputRequiredError) throw error;
      if (error instanceof ElicitationUnsupportedError && request.shouldThrowCapabilityErrors) throw error;
      return this.reportFailure(error, callContext, startTime, signal);
    } finally {
      releaseSlot?.();
      this.finishCall(record, startTime);
    }
  }

  toolSearch(registry = this.registry): Promise<ToolSearch> {
    const search =
      this.searchCache.get(registry) ??
      import("./search/tool-search.js").then(({ ToolSearch }) => new ToolSearch(this.definition, registry));
    this.searchCache.set(registry, search);
    return search;
  }

  private createRegistry(policy: AccessPolicy, definition = this.definition): ToolRegistry {
    return new ToolRegistry(definition, this.customisation.tools ?? [], policy);
  }

  private finishCall(record: CallRecord, startTime: number): void {
    if (!this.runningCalls.delete(record)) return;
    record.durationMs = performance.now() - startTime;
    for (const observer of this.observers) observer(record);
  }

  /** Logs `error` and converts it to an error result. */
  private reportFailure(
    error: unknown,
    callContext: CallContext,
    startTime: number,
    { aborted: isAborted }: AbortSignal,
  ): ToolResult {
    const { record, registry } = callContext;
    const isExpected = error instanceof ToolError;
    let toolError = isExpected
      ? error
      : new ToolError(isAborted ? "The call was cancelled." : `Internal server error: ${getErrorMessage(error)}`);
    this.logFailure(record, startTime, toolError.message, isExpected || isAborted ? undefined : error);
    // `StepRunner` adds `took_effect` only to a `ToolError` from a generated tool, so add it here in other cases.
    const tool = registry.findTool(record.tool);
    const { took_effect: appliedOperations } =
      !isExpected || (tool && isCustomTool(tool)) ? listWriteEffects(record) : {};
    if (appliedOperations) {
      const message = `${toolError.message} The operations in took_effect completed and were not rolled back.`;
      const details = { took_effect: appliedOperations.map((operation) => ({ operation })), ...toolError.details };
      toolError = Object.assign(new ToolError(message, details), { visibility: toolError.visibility });
    }
    return createErrorResult(toolError, this.secrets, this.settings.maxResultChars);
  }

  private logFailure(record: CallRecord, startTime: number, message: string, internalError?: unknown): void {
    this.log(internalError === undefined ? "warn" : "error", "call_failed", {
      tool: record.tool.slice(0, 100),
      ms: Math.round(performance.now() - startTime),
      error: message,
      ...listWriteEffects(record),
      stack: internalError instanceof Error ? internalError.stack : undefined,
    });
  }

  private async dispatchCall(callContext: CallContext, request: CallRequest): Promise<ToolResult> {
    const { registry, record } = callContext;
    const { tool: name, args } = record;
    const tool = registry.findTool(name);
    if (tool) return this.runTool(tool, callContext, request);
    if (name === SEARCH_TOOL.name)
      return (await this.toolSearch(registry)).handleSearchCall(args, this.settings.maxResultChars);
    const gatewayTool = GATEWAY_CALL_TOOLS.find((candidate) => candidate.name === name);
    if (gatewayTool) return this.forwardGatewayCall(gatewayTool, callContext, request);
    throw new UnknownToolError(formatUnknownToolMessage(name, registry));
  }

  private async forwardGatewayCall(
    gatewayTool: GatewayCallTool,
    callContext: CallContext,
    request: CallRequest,
  ): Promise<ToolResult> {
    const { registry, record } = callContext;
    const { parseRelayedCall } = await import("./arguments/relayed-call.js");
    const { name, args } = parseRelayedCall(record.args, gatewayTool.inputSchema);
    const tool = registry.findTool(name);
    if (!tool)
      throw new ToolError(`${formatUnknownToolMessage(name, registry)} Use search_tools to find the tool name.`);
    Object.assign(record, { tool: name, args });
    if (registry.isPermitted(name) && !isEffectAllowed(gatewayTool.level, tool.effect)) {
      const requiredGatewayTool = GATEWAY_CALL_TOOLS.find(({ level }) => isEffectAllowed(level, tool.effect));
      throw new CallRejectedError(
        "denied",
        `${name} exceeds the access level of ${gatewayTool.name}. Run it with ${requiredGatewayTool?.name}.`,
      );
    }
    return this.runTool(tool, callContext, request);
  }

  private async runTool(tool: RegisteredTool, callContext: CallContext, request: CallRequest): Promise<ToolResult> {
    const { registry, record } = callContext;
    record.tool = tool.name;
    const denialReason = registry.getDenialReason(tool);
    if (denialReason) throw new CallRejectedError("denied", denialReason);
    const executor = await this.loadExecutor();
    const { signal, onProgress, dryRun, requestConfirmation } = request;
    const options = { signal, onProgress, dryRun, dispatcher: callContext };
    const shouldConfirmByDefault =
      requestConfirmation !== undefined && tool.effect === "destructive" && tool.confirm !== false;
    callContext.isConfirmationRequired = shouldConfirmByDefault || registry.shouldConfirm(tool);
    if (callContext.isConfirmationRequired && !dryRun) {
      const { confirmCall } = await import("./middleware/confirmation.js");
      const previewRequests = async (): Promise<Json | undefined> =>
        isCustomTool(tool)
          ? undefined
          : (await executor.runSteps(tool, record.args, { ...options, dryRun: true })).structuredContent.requests;
      await confirmCall(tool, record, { requestConfirmation, previewRequests, secrets: this.secrets });
    }
    return isCustomTool(tool)
      ? executor.runCustom(tool.custom, record.args, options)
      : executor.runSteps(tool, record.args, options);
  }

  private loadExecutor(): Promise<ToolExecutor> {
    const { definition, customisation, settings, secrets } = this;
    this.executor ??= import("./executor.js").then(
      ({ ToolExecutor }) => new ToolExecutor(definition, customisation.hooks, settings, secrets),
    );
    return this.executor;
  }
}

function formatUnknownToolMessage(name: string, { permittedTools }: ToolRegistry): string {
  const toolNames = permittedTools.map((tool) => tool.name);
  return `Unknown tool ${name.slice(0, 100)}.${formatSuggestion(name.slice(0, 100), toolNames)}`;
}

function getCallOutcome(error: unknown, signal: AbortSignal): CallRecord["outcome"] {
  if (error instanceof UnknownToolError) return "unknown_tool";
  if (error instanceof InputRequiredError) return "asked";
  return signal.aborted ? "cancelled" : error instanceof CallRejectedError ? error.outcome : "failed";
}
