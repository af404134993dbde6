import { existsSync, readdirSync } from "node:fs";
import path from "node:path";
import { compileFunction } from "node:vm";
import { type BuildOptions, build, type Metafile, type Plugin } from "esbuild";
import type { Tool } from "../../model/tool.js";
import { BUILD_RECORD_FILE, createBuildRecord, hashSources, JOURNAL_FILE } from "./build-record.js";
import { type BuildFiles, type CompiledBuild, installBuild, LAUNCHER_FILE, linkBuild } from "./install-build.js";
import { BUNDLE_OPTIONS, bundleCode, encodeAscii, SERVER_BUNDLE_OPTIONS, writeIfChanged } from "./output.js";
import { EXTERNAL_SDK_PLUGIN, SDK_FILE } from "./sdk.js";
import { serializeTools, TOOLS_FILE } from "./stored-tools.js";

/** A runtime module whose name ends in `-process.ts` is the entry point of a child process. */
const RUNTIME_DIRECTORY = "src/generated/vendor/runtime";

export interface BuildRequest {
  sdk: Buffer | Promise<Buffer>;
  options?: BuildOptions;
  /** See `BuildRecord`. */
  toolchain?: string;
}

/** Loads the tools from a data file, and each source's operations on its first call, so that startup compiles neither. */
const EXTERNAL_DATA_PLUGIN: Plugin = {
  name: "external-data",
  setup(bundler) {
    bundler.onLoad({ filter: /[\\/]generated[\\/]all-tools\.ts$/ }, () => ({
      contents: `import { parseTools } from "./vendor/runtime/build/stored-tools.js";
        export const tools = parseTools(require("./${TOOLS_FILE}"));`,
    }));
    bundler.onResolve({ filter: /^\.\/(tools\.jsonl|api\/[^/]+\/operations\.js)$/ }, ({ path: id, resolveDir }) =>
      path.basename(resolveDir) === "generated" ? { path: id, external: true } : undefined,
    );
  },
};

/** Compiles the project in `projectDirectory`, and replaces the build in its dist/. */
export async function buildProject(projectDirectory: string, request: BuildRequest): Promise<void> {
  if (existsSync(path.join(projectDirectory, JOURNAL_FILE)))
    throw new Error(`${JOURNAL_FILE} exists: a generation is running or was interrupted. Run mcpgen generate.`);
  const sourceHashes = hashSources(projectDirectory);
  const { modules, ...compiledBuild } = await bundleServer(projectDirectory, request);
  installBuild(path.join(projectDirectory, "dist"), compiledBuild);
  const record = createBuildRecord(projectDirectory, sourceHashes, modules, compiledBuild.files, request.toolchain);
  writeIfChanged(path.join(projectDirectory, BUILD_RECORD_FILE), Buffer.from(`${JSON.stringify(record, null, 1)}\n`));
}

/** Compiles the project in `projectDirectory` in memory. `modules` lists the server's input files. */
export async function bundleServer(
  projectDirectory: string,
  { sdk, options = {} }: BuildRequest,
): Promise<CompiledBuild & { modules: Metafile["inputs"] }> {
  const operationEntryPoints = readdirSync(path.join(projectDirectory, "src/generated/api"))
    .map((sourceName) => `api/${sourceName}/operations`)
    .filter((name) => existsSync(path.join(projectDirectory, `src/generated/${name}.ts`)));
  const outdir = path.resolve(projectDirectory, "dist");
  const commonOptions = { ...options, absWorkingDir: path.resolve(projectDirectory), outdir };
  const [{ outputFiles, metafile }, toolsContent, subprocessBundles, sdkBundle] = await Promise.all([
    build({
      ...commonOptions,
      ...SERVER_BUNDLE_OPTIONS,
      metafile: true,
      entryPoints: [
        ...["main", "http", ...operationEntryPoints].map((name) => ({ in: `src/generated/${name}.ts`, out: name })),
        { in: "src/generated/launcher.ts", out: "server" },
      ],
      plugins: [EXTERNAL_DATA_PLUGIN, EXTERNAL_SDK_PLUGIN, ...(options.plugins ?? [])],
    }),
    compileTools(commonOptions),
    bundleSubprocesses(projectDirectory, options),
    sdk,
  ]);
  // esbuild may return the real path of a directory that was specified through a symbolic link.
  const launcherPath = outputFiles.find((file) => path.basename(file.path) === LAUNCHER_FILE)?.path as string;
  const files: BuildFiles = new Map([...subprocessBundles, [TOOLS_FILE, toolsContent], [SDK_FILE, sdkBundle]]);
  for (const { path: file, text } of outputFiles)
    files.set(path.relative(path.dirname(launcherPath), file).replaceAll(path.sep, "/"), encodeAscii(text));
  return { ...linkBuild(files), modules: metafile.inputs };
}

export async function bundleSubprocesses(projectDirectory: string, options: BuildOptions): Promise<BuildFiles> {
  const absWorkingDir = path.resolve(projectDirectory);
  const files = readdirSync(path.join(absWorkingDir, RUNTIME_DIRECTORY), { recursive: true, encoding: "utf8" });
  const bundles: BuildFiles = new Map();
  for (const file of files.filter((name) => name.endsWith("-process.ts"))) {
    const entryPoints = [path.join(RUNTIME_DIRECTORY, file)];
    const code = await bundleCode({ ...options, ...SERVER_BUNDLE_OPTIONS, absWorkingDir, entryPoints });
    bundles.set(`${path.basename(file, ".ts")}.cjs`, Buffer.from(code));
  }
  return bundles;
}

async function compileTools(options: BuildOptions): Promise<Buffer> {
  const entryPoints = ["src/generated/all-tools.ts"];
  const code = await bundleCode({ ...options, ...BUNDLE_OPTIONS, minifyWhitespace: true, entryPoints });
  const module = { exports: { tools: [] as Tool[] } };
  compileFunction(code, ["module"])(module);
  return serializeTools(module.exports.tools);
}
