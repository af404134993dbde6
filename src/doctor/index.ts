import path from "node:path";
import { omitUndefined } from "../json/values.js";
import type { Finding, HealthIssue, HealthReport } from "../model/health.js";
import type { ServerSettings } from "../runtime/index.js";
import { SecretRegistry } from "../runtime/index.js";
import { isSecretName } from "../secrets/field-names.js";
import type { CheckContext } from "../sources/plugin.js";
import { getPlugin } from "../sources/registry.js";
import { createEnvFix } from "./env-fix.js";
import { createYamlFix } from "./yaml-fix.js";

export interface ProjectFiles {
  directory: string;
  configFile: { file: string; text: string };
  generateCommand: string;
}

/** Checks each source with read-only requests, and redacts secrets from the report. */
export async function runHealthChecks(
  targets: Omit<CheckContext, "secrets">[],
  files: ProjectFiles,
): Promise<HealthReport> {
  const secrets = new SecretRegistry();
  const results = await Promise.all(
    targets.map(async (inputTarget) => {
      const target = { ...inputTarget, secrets, settings: trackSecretVariables(inputTarget.settings, secrets) };
      return { name: target.name, ...(await getPlugin(target.connection).runHealthChecks(target)) };
    }),
  );
  const redactText = (text: string): string => secrets.redactErrorText(text);
  const findings = results.flatMap(({ name, issues }) =>
    issues.map((issue) => ({ source: name, ...createFinding(issue, files) })),
  );
  return {
    findings: findings.map((finding) => ({
      ...finding,
      message: redactText(finding.message),
      details: finding.details.map(redactText),
      mends: finding.mends.map((fix) => ({ ...fix, text: secrets.redactText(fix.text) })),
    })),
    sources: results.map(({ name, passed: passedChecks, notes }) => ({
      name,
      passed: passedChecks.map(redactText),
      notes: notes.map(redactText),
    })),
  };
}

export function createFinding(issue: HealthIssue, { directory, configFile, generateCommand }: ProjectFiles): Finding {
  const { kind, message, details = [], changes, requiresGeneration } = issue;
  const overrideWarnings = changes.flatMap((change) =>
    "variable" in change && process.env[change.variable]?.trim()
      ? `${change.variable} is set in the environment, which overrides .env. Update or unset the environment variable.`
      : [],
  );
  return omitUndefined({
    kind,
    message,
    details: [...details, ...overrideWarnings],
    mends: changes.map((change) =>
      "variable" in change
        ? createEnvFix(path.join(directory, ".env"), change.variable, change.value)
        : createYamlFix(configFile.file, configFile.text, change.setting, change.value),
    ),
    command: requiresGeneration || changes.some((change) => "setting" in change) ? generateCommand : undefined,
  });
}

/** Adds each secret variable to `secrets` when it is read, because a user's hook may include it in an error message. */
function trackSecretVariables(settings: ServerSettings, secrets: SecretRegistry): ServerSettings {
  return {
    ...settings,
    getVariable(name) {
      const value = settings.getVariable(name);
      return value !== undefined && isSecretName(name) ? secrets.addSecret(value) : value;
    },
  };
}
