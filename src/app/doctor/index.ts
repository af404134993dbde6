import { existsSync } from "node:fs";
import path from "node:path";
import { createFinding, type ProjectFiles, runHealthChecks } from "../../doctor/index.js";
import { getOwnProperty } from "../../json/values.js";
import type { HealthIssue, HealthReport } from "../../model/health.js";
import type { Tool } from "../../model/tool.js";
import { ConfigFile } from "../../project/config-file.js";
import { CONFIG_FILE } from "../../project/project-directory.js";
import type { Service, SettingError, SourceDefinition } from "../../runtime/index.js";
import { isCustomTool } from "../../runtime/index.js";
import type { CheckContext } from "../../sources/plugin.js";
import { type LoadedSource, readSources } from "../generate/sources.js";
import { checkConfigUnchanged, checkLockFormat, requireLock } from "../generated-project.js";
import { openProjectService } from "../serve/project-service.js";

/** Checks the project's server, with its `.env` and hooks, against the stored copies of its sources. */
export async function checkProjectHealth({
  directory,
  generateCommand,
}: Omit<ProjectFiles, "configFile">): Promise<HealthReport> {
  const lock = requireLock(directory);
  const configFile = new ConfigFile(directory);
  const projectFiles: ProjectFiles = {
    directory,
    configFile: { file: path.join(directory, CONFIG_FILE), text: configFile.text ?? "" },
    generateCommand,
  };
  const createReport = (issue: HealthIssue): HealthReport => ({
    findings: [createFinding(issue, projectFiles)],
    sources: [],
  });
  const outdatedReason =
    (checkConfigUnchanged(directory, lock) ?? checkLockFormat(directory, lock))?.message ??
    (existsSync(path.join(directory, "dist", "server.js")) ? undefined : "The server is not built.");
  if (outdatedReason)
    return createReport({ kind: "project", message: outdatedReason, changes: [], requiresGeneration: true });

  let service: Service;
  let sources: LoadedSource[];
  try {
    [{ service }, sources] = await Promise.all([openProjectService(directory), readSources([], {}, configFile, lock)]);
  } catch (error) {
    // The project bundles its own copy of `SettingError`, so `instanceof` does not apply.
    const { variable, message } = ((error as Error).cause ?? {}) as Partial<SettingError>;
    if (!variable) throw error;
    return createReport({ kind: "variable", message: `The server cannot start. ${message}`, changes: [{ variable }] });
  }
  return runHealthChecks(
    await Promise.all(sources.map((source) => createCheckTarget(source, service, configFile))),
    projectFiles,
  );
}

async function createCheckTarget(
  source: LoadedSource,
  service: Service,
  configFile: ConfigFile,
): Promise<Omit<CheckContext, "secrets">> {
  const { catalog, documents } = source;
  const { name } = catalog;
  const { connection, loadContents } = service.definition.sources[name] as SourceDefinition;
  const sourceConfig = configFile.storedConfig.sources[name] as CheckContext["config"];
  return {
    name,
    catalog,
    documents,
    config: sourceConfig,
    connection,
    contents: await loadContents(),
    hooks: getOwnProperty(service.customisation.hooks, name),
    settings: service.settings,
    tools: service.registry.permittedTools.filter((tool): tool is Tool => !isCustomTool(tool)),
  };
}
