import { isJsonObject, type Json } from "../../json/values.js";
import type { ToolArguments } from "../arguments/bindings.js";
import type { Caller } from "../caller.js";
import { CallRejectedError, ElicitationUnsupportedError } from "../errors.js";
import type { RegisteredTool } from "../registered-tool.js";
import type { SecretRegistry } from "../secrets.js";
import type { CallRecord } from "./call-record.js";
import { redactArguments } from "./redact-arguments.js";

const MAX_LISTED_REQUESTS = 10;

export interface ConfirmationRequest {
  text: string;
  caller?: Caller;
  tool: string;
  args: ToolArguments;
}

interface ConfirmationContext {
  requestConfirmation?(request: ConfirmationRequest): Promise<boolean>;
  /** Validates the arguments and returns the requests that the call would send. */
  previewRequests(): Promise<Json | undefined>;
  secrets: SecretRegistry;
}

/** Throws unless the user confirms the call. */
export async function confirmCall(
  registeredTool: RegisteredTool,
  record: CallRecord,
  { requestConfirmation, previewRequests, secrets }: ConfirmationContext,
): Promise<void> {
  const { caller, tool, args } = record;
  if (!requestConfirmation) throw new ElicitationUnsupportedError(tool);
  const requests = await previewRequests();
  const prompt = formatConfirmationPrompt(registeredTool, args, Array.isArray(requests) ? requests : [], secrets);
  if (!(await requestConfirmation({ text: prompt, caller, tool, args }))) {
    const message = "Call not executed: the user declined it. Do not retry unless the user asks.";
    throw new CallRejectedError("declined", message);
  }
  record.isConfirmed = true;
}

/** Argument values are JSON-encoded, so that they cannot inject lines into the prompt. */
function formatConfirmationPrompt(
  registeredTool: RegisteredTool,
  args: ToolArguments,
  requests: Json[],
  secrets: SecretRegistry,
): string {
  const redactedArguments = redactArguments(args, secrets);
  const argumentEntries = Object.entries(isJsonObject(redactedArguments) ? redactedArguments : {});
  const requestLines = requests
    .filter(isJsonObject)
    .map(({ operation, method, url }) => (url ? `${method} ${secrets.redactText(String(url))}` : String(operation)));
  return [
    `Allow ${registeredTool.name}? ${registeredTool.description.does}`,
    ...(registeredTool.effect === "destructive" ? ["This action may be irreversible."] : []),
    ...argumentEntries.map(
      ([name, value]) => `${/^\w+$/.test(name) ? name : JSON.stringify(name)}: ${JSON.stringify(value)}`,
    ),
    ...requestLines.slice(0, MAX_LISTED_REQUESTS).map((line) => `Request: ${line}`),
    ...(requestLines.length > MAX_LISTED_REQUESTS ? [`and ${requestLines.length - MAX_LISTED_REQUESTS} more.`] : []),
  ].join("\n");
}
