import { appendFileSync, openSync } from "node:fs";
import { deduplicate } from "../../json/values.js";
import { getErrorMessage, SettingError } from "../errors.js";
import type { Service } from "../service.js";
import { type CallRecord, formatOperation, listWriteEffects } from "./call-record.js";
import { redactArguments } from "./redact-arguments.js";

const MAX_NAME_CHARS = 100;
const MAX_ARGUMENT_CHARS = 8000;

/** Writes one JSON line per call to `MCP_AUDIT_FILE`, or to stderr if it is unset, regardless of the log level. */
export function startAuditLog(service: Service): void {
  const { auditFile } = service.settings;
  const fileDescriptor = auditFile === undefined ? undefined : openAuditFile(auditFile);
  service.observers.push((record) => {
    const line = `${JSON.stringify(createAuditEntry(record, service))}\n`;
    try {
      if (fileDescriptor === undefined) process.stderr.write(line);
      else appendFileSync(fileDescriptor, line);
    } catch (error) {
      // The call has already completed, so fall back to stderr instead of failing it or losing the entry.
      service.log("error", "audit_failed", { error: getErrorMessage(error) });
      process.stderr.write(line);
    }
  });
}

function openAuditFile(file: string): number {
  try {
    return openSync(file, "a", 0o600);
  } catch (error) {
    throw new SettingError(`MCP_AUDIT_FILE is not writable: ${getErrorMessage(error)}`);
  }
}

function createAuditEntry(record: CallRecord, service: Service): object {
  const { caller, tool, args, operations, outcome, isConfirmed, durationMs } = record;
  const redactedArguments = redactArguments(args, service.secrets, service.definition.team?.redact);
  const argumentsJson = JSON.stringify(redactedArguments);
  return {
    time: new Date().toISOString(),
    event: "audit",
    caller: caller?.id ?? null,
    client: caller?.claims.client_id ?? caller?.claims.azp,
    roles: caller?.roles,
    tool: tool.slice(0, MAX_NAME_CHARS),
    arguments:
      argumentsJson.length > MAX_ARGUMENT_CHARS ? `${argumentsJson.slice(0, MAX_ARGUMENT_CHARS)}…` : redactedArguments,
    operations: deduplicate(operations.map(formatOperation)),
    outcome,
    ...(outcome !== "ok" && listWriteEffects(record)),
    confirmed: isConfirmed,
    ms: Math.round(durationMs),
  };
}
