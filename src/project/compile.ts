import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import { type BuildFailure, type BuildOptions, build, transform, version } from "esbuild";
import { formatLocation } from "../errors/diagnostics.js";
import { InputError } from "../errors/input-error.js";
import { PACKAGE_ROOT, readPackageFile } from "../installation.js";
import type { BuildFiles } from "../runtime/index.js";
import {
  BUNDLE_OPTIONS,
  buildProject,
  bundleSdk,
  bundleServer,
  bundleSubprocesses,
  EXTERNAL_SDK_PLUGIN,
  hashContent,
  readCurrentBuildRecord,
  SDK_FILE,
  writeIfChanged,
} from "../runtime/index.js";
import { assertNoPendingTransaction } from "./transaction.js";

/** Built with mcpgen, from the SDK version that generated projects depend on. */
export const COMPILED_SDK_PATH = path.join(PACKAGE_ROOT, "dist", SDK_FILE);

/** Resolves packages from the mcpgen installation, so that a project compiles without `npm install`. */
const PACKAGE_RESOLUTION_OPTIONS: BuildOptions = {
  logLevel: "silent",
  // Custom code falls back to these paths only if the project has not installed the package.
  nodePaths: createRequire(path.join(PACKAGE_ROOT, "package.json")).resolve.paths("esbuild") ?? [],
  plugins: [
    {
      // Generated code always resolves from mcpgen, because a parent directory may contain other versions.
      name: "runtime-packages",
      setup(bundler) {
        const generatedPrefix = path.join("src", "generated", path.sep);
        bundler.onResolve({ filter: /^(@|[\w-]+(\/|$))/ }, ({ path: specifier, importer, kind }) =>
          importer.includes(generatedPrefix) && !importer.includes("node_modules")
            ? bundler.resolve(specifier, { kind, resolveDir: PACKAGE_ROOT })
            : undefined,
        );
      },
    },
  ],
};

export function startCompiler(): void {
  // Errors are ignored here, because `compileServer` reports them.
  transform("").catch(() => {});
}

/** Updates dist/. Skips the build if the inputs and the toolchain are unchanged. */
export async function compileServer(directory: string): Promise<void> {
  const sdkBundle = readFileSync(COMPILED_SDK_PATH);
  const toolchainHash = hashContent([version, readPackageFile("package.json"), hashContent(sdkBundle)].join("\n"));
  if (readCurrentBuildRecord(directory)?.toolchain === toolchainHash) return;
  await buildProject(directory, {
    sdk: sdkBundle,
    options: PACKAGE_RESOLUTION_OPTIONS,
    toolchain: toolchainHash,
  }).catch((error) => throwCompileError(error, directory));
}

/** Builds the files of dist/ in memory. The SDK is recompiled so that `plugins` apply to it too. */
export async function compilePackage(
  directory: string,
  { define, plugins }: Required<Pick<BuildOptions, "define" | "plugins">>,
): Promise<BuildFiles> {
  const options = {
    ...PACKAGE_RESOLUTION_OPTIONS,
    define,
    plugins: [...(PACKAGE_RESOLUTION_OPTIONS.plugins ?? []), ...plugins],
  };
  const sdkBundle = bundleSdk(PACKAGE_ROOT, plugins);
  return (
    await bundleServer(directory, { sdk: sdkBundle, options }).catch((error) => throwCompileError(error, directory))
  ).files;
}

/** Compiles the programs that the runtime spawns from dist/. */
export async function compileChildProcesses(directory: string): Promise<void> {
  for (const [name, content] of await bundleSubprocesses(directory, PACKAGE_RESOLUTION_OPTIONS))
    writeIfChanged(path.join(directory, "dist", name), content);
}

/** Bundles `file` and its imports, except the SDK, into CommonJS in memory. */
export async function compileModule(directory: string, file: string): Promise<string> {
  assertNoPendingTransaction(directory);
  const options = {
    ...PACKAGE_RESOLUTION_OPTIONS,
    ...BUNDLE_OPTIONS,
    absWorkingDir: path.resolve(directory),
    entryPoints: [file],
  };
  const plugins = [EXTERNAL_SDK_PLUGIN, ...(options.plugins ?? [])];
  const { outputFiles } = await build({ ...options, plugins }).catch((error) => throwCompileError(error, directory));
  return outputFiles.map(({ text }) => text).join("");
}

function throwCompileError(error: Partial<BuildFailure>, directory: string): never {
  const [firstError] = error.errors ?? [];
  if (!firstError) throw error;
  const location = formatLocation({
    file: path.join(directory, firstError.location?.file ?? ""),
    line: firstError.location?.line,
  });
  throw new InputError("build_failed", `${location}: the server cannot be compiled: ${firstError.text}`);
}
