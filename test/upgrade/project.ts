import { readFileSync } from "node:fs";
import path from "node:path";
import { isDeepStrictEqual } from "node:util";
import { gunzipSync } from "node:zlib";
import { buildSync } from "esbuild";
import { unpackTar } from "modern-tar";
import { readPreviousOutput } from "../../src/project/snapshot-file.ts";
import { type ReportedTool, runMcpgen } from "../support/cli.ts";
import { createTempDirectory, writeFiles } from "../support/files.ts";

/** Extracts a fixture archive, which is equivalent to a fresh clone of the project. */
export async function unpackProject(name: string) {
  const entries = await unpackTar(gunzipSync(readFileSync(new URL(`fixtures/${name}.tar.gz`, import.meta.url))));
  const files = entries.filter(({ header }) => header.type === "file");
  const rootDirectory = createTempDirectory(
    Object.fromEntries(files.map(({ header, data = [] }) => [header.name, Buffer.from(data)])),
  );
  const directory = path.join(rootDirectory, "project");
  const readFile = (file: string) => readFileSync(path.join(directory, file), "utf8");
  const runCli = (...args: string[]) => runMcpgen(args, { cwd: directory });
  return {
    directory,
    readFile,
    runCli,
    writeFiles: (contents: Record<string, string>) => writeFiles(directory, contents),
    /** The tools that the previous release reported. */
    previousTools: JSON.parse(readFile("../tools.json")).tools as ReportedTool[],
    /** Returns the review status by tool name. */
    async getStatuses(): Promise<Record<string, string>> {
      const { tools } = JSON.parse((await runCli("review", "--json", "--access", "all")).stdout);
      return Object.fromEntries(tools.map(({ name, status }) => [name, status]));
    },
  };
}

export type FixtureProject = Awaited<ReturnType<typeof unpackProject>>;

/**
 * Snapshots each tool from the generated code, independently of the stored entries. `contract` covers the tool
 * metadata and steps. `execution` covers the validation, requests and results of the steps' operations.
 */
export async function snapshotTools({ directory }: FixtureProject, listedTools: ReportedTool[]) {
  const { outputFiles } = buildSync({
    entryPoints: [path.join(directory, "src/generated/server.ts")],
    bundle: true,
    format: "esm",
    external: ["./runtime/*", "./vendor/*"],
    write: false,
  });
  const code = Buffer.from(outputFiles[0].contents).toString("base64");
  const { definition } = await import(/* @vite-ignore */ `data:text/javascript;base64,${code}`);
  const storedTools = Object.values(readPreviousOutput(directory).baseline?.tools ?? {});
  const snapshots: Record<string, { contract: unknown; execution: unknown }> = {};
  for (const { name, steps, output, confirm, source: toolSource } of definition.tools) {
    const { description, inputSchema, annotations } = listedTools.find((tool) => tool.name === name) as ReportedTool;
    const operations = [];
    for (const { operation, source = toolSource } of steps) {
      // `load` is the name in the code of the previous releases.
      const { load, loadContents = load } = definition.sources[source];
      const contents = await loadContents();
      // The previous releases have no `kind` tag, and other names for `binding` and `injectedInputs`.
      const {
        http,
        sql,
        filled,
        binding = http ?? sql,
        injectedInputs = filled,
        ...rest
      } = contents.operations[operation];
      const { kind: _kind, restoresRedactedValues: _flag, ...request } = binding;
      operations.push([request, injectedInputs, rest, contents.visibility]);
    }
    // `continueWith` only adds a tool name to a result note, and does not affect requests.
    const requestSteps = steps.map(({ continueWith: _tool, ...step }) => step);
    snapshots[name] = {
      contract: { description, inputSchema, annotations, steps: requestSteps, output, confirm },
      execution: { operations, results: storedTools.find(({ tool }) => tool.name === name)?.results },
    };
  }
  return snapshots;
}

type Snapshots = Awaited<ReturnType<typeof snapshotTools>>;

export function listChangedTools(
  previousSnapshots: Snapshots,
  currentSnapshots: Snapshots,
  snapshotKey: "contract" | "execution",
): string[] {
  return Object.keys(previousSnapshots).filter(
    (name) => !isDeepStrictEqual(previousSnapshots[name][snapshotKey], currentSnapshots[name]?.[snapshotKey]),
  );
}
