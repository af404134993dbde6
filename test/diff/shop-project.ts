import { readdirSync, readFileSync, statSync } from "node:fs";
import path from "node:path";
import { runMcpgen } from "../support/cli.ts";
import { type FileContents, writeFiles } from "../support/files.ts";
import { copyGeneratedDirectory } from "../support/project-cache.ts";
import { createBaseSpec, type MutableSpec } from "./mutations.ts";

export type ReportedChange = { tool: string; severity: string; summary: string };

/** Generates a project that contains its own spec. `extraConfig` is YAML appended after the source's `spec` key. */
export async function createShopProject(extraConfig = "", files: FileContents = {}) {
  const yaml = `# The owner's note.\naccess: all\nsources:\n  shop:\n    spec: shop.json\n${extraConfig}`;
  const directory = await copyGeneratedDirectory({ "shop.json": createBaseSpec(), "mcpgen.yaml": yaml, ...files });
  const runGenerate = (...args: string[]) => runMcpgen(["generate", "-o", directory, ...args]);
  return {
    directory,
    runGenerate,
    readFile: (file: string) => readFileSync(path.join(directory, file), "utf8"),
    writeFiles: (changedFiles: FileContents) => writeFiles(directory, changedFiles),
    updateSpec(...mutations: ((spec: MutableSpec) => unknown)[]) {
      const spec = JSON.parse(readFileSync(path.join(directory, "shop.json"), "utf8"));
      for (const mutateSpec of mutations) mutateSpec(spec);
      writeFiles(directory, { "shop.json": spec });
    },
    async runDiff(...args: string[]): Promise<{ status: number; changes: ReportedChange[]; bump: string }> {
      const { status, stdout, stderr } = await runMcpgen(["diff", directory, "--json", ...args]);
      if (status > 1) throw new Error(stderr);
      return { status, ...JSON.parse(stdout) };
    },
  };
}

/** Returns the contents of all files outside dist/ and .mcpgen/, keyed by relative path. */
export function readProjectFiles(directory: string): Record<string, string> {
  const files = readdirSync(directory, { recursive: true, encoding: "utf8" }).filter(
    (file) => !/^(dist|\.mcpgen)\b/.test(file) && statSync(path.join(directory, file)).isFile(),
  );
  return Object.fromEntries(files.sort().map((file) => [file, readFileSync(path.join(directory, file), "utf8")]));
}
