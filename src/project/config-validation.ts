import type * as z from "zod";
import { ConfigError } from "../errors/input-error.js";
import type { ProjectConfig } from "../sources/registry.js";
import { formatSuggestion } from "../text/suggestion.js";
import { configSchema } from "./config-schema.js";

type Issue = z.core.$ZodIssue;

const TYPE_LABELS: Record<string, string> = {
  string: "a string",
  number: "a number",
  int: "an integer",
  boolean: "true or false",
  array: "a list",
  object: "a mapping",
  record: "a mapping",
};

/** Throws the first validation issue as a `ConfigError`. */
export function validateConfig(value: unknown): ProjectConfig {
  const { data, error } = configSchema.safeParse(value, { reportInput: true });
  if (data) return data;
  throw createConfigError(error.issues, []);
}

function createConfigError(issues: Issue[], parentPath: PropertyKey[]): ConfigError {
  // A misspelled key also causes a missing-key issue. The unrecognized key is the more useful of the two to report.
  const issue = issues.find(({ code }) => code === "unrecognized_keys") ?? (issues[0] as Issue);
  const path = [...parentPath, ...issue.path, ...(issue.code === "unrecognized_keys" ? issue.keys.slice(0, 1) : [])];
  const matchingBranch = issue.code === "invalid_union" && issue.errors.find((branch) => !branch.some(isTypeMismatch));
  return matchingBranch
    ? createConfigError(matchingBranch, path)
    : new ConfigError(path as ConfigError["path"], formatIssue(issue));
}

function isTypeMismatch({ code, path }: Issue): boolean {
  return path.length === 0 && (code === "invalid_type" || code === "invalid_value");
}

function formatIssue(issue: Issue): string {
  const { input } = issue;
  switch (issue.code) {
    case "invalid_key":
      return (issue.issues[0] as Issue).message;
    case "too_small":
      return issue.origin === "number" ? `must be at least ${issue.minimum}.` : "must not be empty.";
    case "invalid_type":
    case "invalid_value":
    case "invalid_union": {
      if (input === undefined) return "is missing.";
      const expectedLabels = listExpectedValues(issue);
      const needsQuotes = expectedLabels.includes("a string") && input !== null && typeof input !== "object";
      const hint = needsQuotes ? " Quote the value." : typeof input === "string" ? suggestValue(issue, input) : "";
      return `must be ${new Intl.ListFormat("en", { type: "disjunction" }).format(expectedLabels)}.${hint}`;
    }
    default:
      return issue.message;
  }
}

function listExpectedValues(issue: Issue): string[] {
  if (issue.code === "invalid_union") return issue.errors.flat().flatMap(listExpectedValues);
  if (issue.code === "invalid_value") return issue.values.map(String);
  return issue.code === "invalid_type" ? [TYPE_LABELS[issue.expected] ?? issue.expected] : [];
}

function suggestValue(issue: Issue, input: string): string {
  return issue.code === "invalid_type" ? "" : formatSuggestion(input, listExpectedValues(issue));
}
