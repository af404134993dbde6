import type { HttpRequest } from "../../definition.js";
import { ToolError } from "../../errors.js";

export const USER_AGENT = "mcpgen";

/** A header value must be a single line of Latin-1. */
export function isValidHeaderValue(text: string): boolean {
  return !/[^\t -~\u00a0-\u00ff]/.test(text);
}

export function setHeader({ headers }: HttpRequest, name: string, value: string): void {
  if (!isValidHeaderValue(value)) {
    throw new ToolError(
      `Invalid value for the ${name} header: it contains a line break or a character outside Latin-1.`,
    );
  }
  const key = name.toLowerCase();
  headers[key] = key === "cookie" && headers.cookie ? `${value}; ${headers.cookie}` : value;
}
