import { getValueAtPath, isObject, type Json } from "../../json/values.js";
import type { ToolArguments } from "../arguments/bindings.js";
import type { Caller } from "../caller.js";
import { GATEWAY_CALL_TOOLS } from "../gateway-tools.js";
import { getAccessRank } from "../roles.js";
import type { Service } from "../service.js";

/**
 * Returns the least privileged scope that would permit the denied tool call in `message`, if any. The call is then
 * submitted and rejected, so that metrics and the audit log record the denial.
 */
export async function findMissingScope(message: Json, caller: Caller, service: Service): Promise<string | undefined> {
  const call = parseToolCall(message);
  if (!call || service.directoryOf(caller).isPermitted(call.name) || !service.registry.isPermitted(call.name))
    return undefined;
  const isPermittedWithRole = (role: string): boolean =>
    service.directoryOf({ ...caller, roles: [...(caller.roles ?? []), role].sort() }).isPermitted(call.name);
  const [, role] =
    Object.entries(service.definition.team?.roles ?? {})
      .sort(([, a], [, b]) => getAccessRank(a) - getAccessRank(b))
      .find(([name, { scope }]) => scope !== undefined && isPermittedWithRole(name)) ?? [];
  if (role) await service.callTool(call.name, call.args, { caller, signal: new AbortController().signal });
  return role?.scope;
}

function parseToolCall(message: Json): { name: string; args: ToolArguments } | undefined {
  if (getValueAtPath(message, ["method"]) !== "tools/call") return undefined;
  const isRelayed = GATEWAY_CALL_TOOLS.some(({ name }) => name === getValueAtPath(message, ["params", "name"]));
  const call = getValueAtPath(message, isRelayed ? ["params", "arguments"] : ["params"]);
  const [name, args] = [getValueAtPath(call, ["name"]), getValueAtPath(call, ["arguments"])];
  return typeof name === "string" ? { name, args: isObject(args) ? args : {} } : undefined;
}
