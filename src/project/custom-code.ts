import { existsSync, readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import type { Plan } from "../model/plan.js";
import { findClosestName } from "../text/suggestion.js";

const API_CALL_PATTERN = /\.call\(\s*(["'`])([\w-]+)\1\s*,\s*(["'`])([^"'`$]+)\3/g;

/** Looks up the changes to an operation that custom code references. */
export interface OperationChanges {
  getRenamedId(source: string, operationId: string): string | undefined;
  /** Returns the breaking changes in the tools that call the operation. */
  getBreakingChanges(source: string, operationId: string): string[];
}

/** Returns a message, with its location, for each call in src/custom to a removed or incompatibly changed operation. */
export function findCustomCodeWarnings(
  directory: string,
  { sources }: Plan,
  operationChanges: OperationChanges,
): string[] {
  return readCustomCode(directory).flatMap(({ file, code }) => {
    return [...code.matchAll(API_CALL_PATTERN)].flatMap(({ 2: source = "", 4: operationId = "", index }) => {
      const location = `${file}:${code.slice(0, index).split("\n").length}`;
      const operationIds = Object.keys(sources.find(({ name }) => name === source)?.operations ?? {});
      if (operationIds.includes(operationId))
        return operationChanges
          .getBreakingChanges(source, operationId)
          .map((summary) => `${location}: operation ${operationId} has a breaking change. ${summary}`);
      const replacementId =
        operationIds.find((candidateId) => candidateId === operationChanges.getRenamedId(source, operationId)) ??
        findClosestName(operationId, operationIds);
      return [
        `${location}: operation ${operationId} no longer exists in source ${source}.${replacementId ? ` Likely replacement: ${replacementId}.` : ""}`,
      ];
    });
  });
}

/** Reads the files in src/custom, with comments removed. */
export function readCustomCode(directory: string): { file: string; code: string }[] {
  const customDirectory = path.join(directory, "src/custom");
  const files = existsSync(customDirectory)
    ? readdirSync(customDirectory, { recursive: true, encoding: "utf8" }).filter((file) => /\.[cm]?[jt]s$/.test(file))
    : [];
  return files.sort().map((file) => {
    // Keeps the line breaks, so that line numbers stay correct.
    const code = readFileSync(path.join(customDirectory, file), "utf8").replace(
      /^\s*\/\*.*?\*\/|^\s*\/\/[^\n]*/gms,
      (comment) => comment.replace(/[^\n]/g, ""),
    );
    return { file: path.join(customDirectory, file), code };
  });
}
