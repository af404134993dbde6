import type { InputRequiredResult } from "@modelcontextprotocol/server";
import type { ErrorCode } from "../errors/codes.js";
import { InputError } from "../errors/input-error.js";
import type { JsonObject } from "../json/values.js";
import type { Visibility } from "../model/plan.js";

/**
 * An error that the caller can act on. `message` contains only server-authored text, including the next step. Upstream
 * content belongs in `details`, so that a model treats it as data.
 */
export class ToolError extends Error {
  /** The visibility rules of the operations that produced `details`. */
  visibility?: Visibility;

  constructor(
    message: string,
    readonly details: JsonObject = {},
  ) {
    super(message);
  }
}

/** The server rejected the call because of permissions, a rate limit or a missing confirmation. */
export class CallRejectedError extends ToolError {
  constructor(
    readonly outcome: "denied" | "limited" | "declined" | "unconfirmed",
    message: string,
    details?: JsonObject,
  ) {
    super(message, details);
  }
}

/** A tool requires confirmation, and the client did not declare form elicitation. */
export class ElicitationUnsupportedError extends CallRejectedError {
  constructor(tool: string) {
    super("unconfirmed", `${tool} requires user confirmation, but this client does not support elicitation.`);
  }
}

/** Ends a call with an elicitation request. The client retries the call with the user's response. */
export class InputRequiredError extends Error {
  constructor(readonly result: InputRequiredResult) {
    super("The tool call requires user input.");
  }
}

/** A call failed because of the environment `variables`, which only the server operator can change. */
export class SetupError extends ToolError {
  constructor(
    readonly code: Extract<ErrorCode, "missing_setting" | "invalid_setting" | "unauthorized">,
    readonly variables: string[],
    message: string,
    details?: JsonObject,
  ) {
    super(message, details);
  }
}

export function throwMissingVariables(variables: string[]): never {
  const message = `Request not sent: the server operator must set ${variables.join(" and ")}.`;
  throw new SetupError("missing_setting", variables, message);
}

/** An invalid setting that prevents startup. `variable` is set if unsetting that variable resolves the error. */
export class SettingError extends InputError {
  constructor(
    message: string,
    readonly variable?: string,
  ) {
    super("invalid_setting", message);
  }
}

export function getErrorMessage(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
