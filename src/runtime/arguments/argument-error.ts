import type { InputUsage } from "../../model/http.js";
import type { Definitions, Schema } from "../../model/schema.js";
import { createPortableSchema, type SchemaDetailLevel } from "../../schema/portable-schema.js";
import { ToolError } from "../errors.js";

export interface ArgumentIssue {
  argument: string;
  message: string;
  /** The schema that the value violates. */
  expected?: Schema;
  usage?: InputUsage;
}

const MAX_REPORTED_ISSUES = 6;
const EXPECTED_SCHEMA_DETAIL: SchemaDetailLevel = {
  depth: 1,
  maxEnumValues: 60,
  formatDescription: (text, level) => (level === 0 ? text.slice(0, 300) : undefined),
};

/** `message` follows the argument name, as in "must be an object". An empty `argument` refers to the entire input. */
export function createArgumentError(argument: string, message: string): ToolError {
  return createValidationError([{ argument, message }]);
}

export function createValidationError(issues: ArgumentIssue[], definitions: Definitions = {}, hint = ""): ToolError {
  const reportedIssues = issues.slice(0, MAX_REPORTED_ISSUES);
  const messages = reportedIssues.map(({ argument, message }) => `${argument.slice(0, 200) || "The input"} ${message}`);
  if (issues.length > MAX_REPORTED_ISSUES) messages.push(`and ${issues.length - MAX_REPORTED_ISSUES} more`);
  const schemas = reportedIssues.flatMap(({ argument, expected: schema, usage }) =>
    schema ? [[argument, createPortableSchema(schema, definitions, EXPECTED_SCHEMA_DETAIL, usage)]] : [],
  );
  const message = `Invalid arguments: ${messages.join("; ")}.${hint ? ` ${hint}` : ""}`;
  return new ToolError(message, schemas.length > 0 ? { expected: Object.fromEntries(schemas) } : {});
}
