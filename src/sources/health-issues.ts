import type { HealthIssue } from "../model/health.js";
import type { ServerSettings } from "../runtime/index.js";
import { getErrorMessage, SetupError } from "../runtime/index.js";

/** Returns `settings` with the variables in `values` overridden. An undefined value unsets the variable. */
export function overrideVariables(
  settings: ServerSettings,
  values: Record<string, string | undefined>,
): ServerSettings {
  return {
    ...settings,
    getVariable: (name) => (Object.hasOwn(values, name) ? values[name] : settings.getVariable(name)),
  };
}

export function createMissingVariablesIssue(
  names: string[],
  reason = "",
  valueTemplates: Record<string, string> = {},
): HealthIssue {
  return {
    kind: "variable",
    message: `${names.join(" and ")} ${names.length > 1 ? "are" : "is"} not set${reason && `, and ${reason}`}.`,
    changes: names.map((variable) => ({ variable, value: valueTemplates[variable] ?? createPlaceholder(variable) })),
  };
}

export function createPlaceholder(variable: string): string {
  return `<${variable.slice(variable.lastIndexOf("_") + 1).toLowerCase()}>`;
}

/** Converts the `error` that prevented a request to an issue. */
export function createInvalidVariablesIssue(
  error: unknown,
  settings: ServerSettings,
  valueTemplates: Record<string, string> = {},
): HealthIssue {
  const { code, variables = [] } = error instanceof SetupError ? error : {};
  const definedNames = variables.filter((name) => settings.getVariable(name) !== undefined);
  if (code === "missing_setting" && definedNames.length === 0)
    return createMissingVariablesIssue(variables, "", valueTemplates);
  return {
    kind: code === "unauthorized" ? "credentials" : "variable",
    message: `The server cannot send a request: ${getErrorMessage(error)}`,
    changes: definedNames.map((variable) => ({
      variable,
      value: valueTemplates[variable] ?? createPlaceholder(variable),
    })),
  };
}
