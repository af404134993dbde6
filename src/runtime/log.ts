import type { Json } from "../json/values.js";
import { SettingError } from "./errors.js";
import { SecretRegistry } from "./secrets.js";

export const LOG_LEVELS = ["debug", "info", "warn", "error", "silent"] as const;
export type LogLevel = (typeof LOG_LEVELS)[number];
export type Logger = (
  level: Exclude<LogLevel, "silent">,
  event: string,
  fields?: Record<string, Json | undefined>,
) => void;

/** Writes JSON Lines to stderr, because stdout is reserved for the protocol. */
export function createLogger(threshold: LogLevel, secrets: SecretRegistry): Logger {
  const minLevelIndex = LOG_LEVELS.indexOf(threshold);
  return (level, event, fields) => {
    if (LOG_LEVELS.indexOf(level) < minLevelIndex) return;
    const entry = { time: new Date().toISOString(), level, event, ...fields };
    const line = JSON.stringify(entry, (_, value) => (typeof value === "string" ? secrets.redactText(value) : value));
    process.stderr.write(`${line}\n`);
  };
}

/** Without an error listener, a write to a closed stderr would crash the process with EPIPE. */
export function ignoreStderrErrors(): void {
  process.stderr.on("error", () => {});
}

/** Logs a `SettingError` without a stack trace and sets exit code 2. Rethrows any other error. */
export function reportStartupError(error: unknown): void {
  if (!(error instanceof SettingError)) throw error;
  createLogger("error", new SecretRegistry())("error", "not_started", { error: error.message });
  process.exitCode = 2;
}
