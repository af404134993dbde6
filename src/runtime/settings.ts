import { existsSync } from "node:fs";
import path from "node:path";
import { tryParseJson } from "../json/text.js";
import { getOwnProperty, isJsonObject } from "../json/values.js";
import type { Access } from "../model/access.js";
import type { ServerProfile } from "../model/plan.js";
import { ACCESS_LEVELS } from "../plan/access.js";
import type { ApprovalPredicate } from "./approvals.js";
import type { Caller } from "./caller.js";
import { SettingError, throwMissingVariables } from "./errors.js";
import { LOG_LEVELS, type LogLevel } from "./log.js";
import type { CallLimits } from "./middleware/rate-limiter.js";

export interface ServerSettings {
  /** Reads the environment, then `.env`. An empty value is treated as unset. */
  getVariable(name: string): string | undefined;
  /** Splits the value at commas and whitespace. Returns undefined if it has no items. */
  getList(name: string): string[] | undefined;
  listVariableNames(): string[];
  /** True if the variable is set to an empty string. */
  isEmpty(name: string): boolean;
  /** Undefined if the server runs without a generated project. */
  projectDirectory?: string;
  access: Access;
  toolsets?: string[];
  isApproved?: ApprovalPredicate;
  logLevel: LogLevel;
  timeoutMs: number;
  /** The database statement timeout for one call. */
  queryTimeoutMs: number;
  /** How long a tool polls a job before returning a handle. */
  waitMs: number;
  maxResultChars: number;
  maxResponseBytes: number;
  /** File uploads are restricted to this directory. */
  uploadDirectory?: string;
  auditFile?: string;
  /** The identity from MCP_CLAIMS, used for unauthenticated calls to sources that require claims. */
  localCaller?: Caller;
  /** Returns `defaultValue` if the variable is unset. Throws if the value is out of range. */
  getNumber(name: string, minValue: number, defaultValue: number): number;
  /** Rate limits for authenticated and unauthenticated callers. */
  limits: { verified: CallLimits; local: CallLimits };
}

/** `mcpgen pack` inlines the approved fingerprints at build time, so no setting can bypass them. */
declare const PACKED_APPROVALS: string[] | undefined;

const MIN_RESULT_CHARS = 2000;

export async function loadSettings(
  profile: Pick<ServerProfile, "access">,
  projectDirectory?: string,
): Promise<ServerSettings> {
  const envFile = projectDirectory === undefined ? undefined : path.join(projectDirectory, ".env");
  const fileVariables = envFile && existsSync(envFile) ? (await import("./env-file.js")).readEnvFile(envFile) : {};
  const getVariable = (name: string): string | undefined =>
    process.env[name]?.trim() || getOwnProperty(fileVariables, name) || undefined;
  const getList = (name: string): string[] | undefined => getVariable(name)?.match(/[^\s,]+/g) ?? undefined;

  function getEnumValue<T extends string>(name: string, allowedValues: readonly T[], defaultValue: T): T {
    const value = (getVariable(name)?.toLowerCase() ?? defaultValue) as T;
    if (!allowedValues.includes(value))
      throw new SettingError(`Invalid ${name}: expected one of ${allowedValues.join(", ")}, got "${value}".`, name);
    return value;
  }
  function getNumber(name: string, minValue: number, defaultValue: number): number {
    const value = Number(getVariable(name) ?? defaultValue);
    if (!(value >= minValue && value <= 2_000_000))
      throw new SettingError(`Invalid ${name}: expected a number from ${minValue} to 2000000.`, name);
    return value;
  }

  const resolveProjectPath = (file?: string): string | undefined => file && path.resolve(projectDirectory ?? "", file);
  const getLimits = (defaultCallsPerMinute: number, defaultConcurrency: number): CallLimits => ({
    maxCallsPerMinute: getNumber("MCP_CALLS_PER_MINUTE", 0, defaultCallsPerMinute),
    maxConcurrentCalls: getNumber("MCP_CONCURRENT_CALLS", 1, defaultConcurrency),
  });
  const packedFingerprints = typeof PACKED_APPROVALS === "undefined" ? undefined : PACKED_APPROVALS;
  const isApprovedOnly =
    packedFingerprints || /true|1/.test(getEnumValue("MCP_APPROVED_ONLY", ["true", "false", "1", "0"], "false"));
  const approvalsModule = isApprovedOnly ? await import("./approvals.js") : undefined;
  return {
    getVariable,
    getList,
    listVariableNames: () => Object.keys({ ...fileVariables, ...process.env }),
    isEmpty: (name) => (process.env[name] ?? getOwnProperty(fileVariables, name)) === "",
    projectDirectory,
    access: getEnumValue("MCP_ACCESS", ACCESS_LEVELS, profile.access),
    toolsets: getList("MCP_TOOLSETS")?.map((name) => name.toLowerCase()),
    isApproved: approvalsModule?.createApprovalPredicate(
      () => packedFingerprints ?? approvalsModule.readApprovedFingerprints(projectDirectory),
    ),
    logLevel: getEnumValue("MCP_LOG_LEVEL", LOG_LEVELS, "info"),
    // Both defaults are below the 60-second request timeout of the SDK clients.
    timeoutMs: getNumber("MCP_TIMEOUT_SECONDS", 0.01, 30) * 1000,
    queryTimeoutMs: getNumber("MCP_TIMEOUT_SECONDS", 0.01, 10) * 1000,
    waitMs: getNumber("MCP_WAIT_SECONDS", 0, 25) * 1000,
    maxResultChars: getNumber("MCP_MAX_RESULT_CHARS", MIN_RESULT_CHARS, 24_000),
    maxResponseBytes: Math.floor(getNumber("MCP_MAX_REPLY_MB", 1, 32)) * 2 ** 20,
    uploadDirectory: resolveProjectPath(getVariable("MCP_UPLOAD_DIR")),
    auditFile: resolveProjectPath(getVariable("MCP_AUDIT_FILE")),
    localCaller: parseLocalCaller(getVariable("MCP_CLAIMS")),
    getNumber,
    limits: { verified: getLimits(600, 32), local: getLimits(0, 256) },
  };
}

function parseLocalCaller(text: string | undefined): Caller | undefined {
  if (text === undefined) return undefined;
  const claims = tryParseJson(text);
  if (isJsonObject(claims)) return { id: "local", claims };
  throw new SettingError('Invalid MCP_CLAIMS: expected a JSON object such as {"tenant": "north"}.', "MCP_CLAIMS");
}

/** Fails the call if the variable is unset. Not a method, so that it follows a replaced `getVariable`. */
export function requireVariable(settings: ServerSettings, name: string): string {
  return settings.getVariable(name) ?? throwMissingVariables([name]);
}
