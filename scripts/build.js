import { globSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import { fileURLToPath } from "node:url";

const { build } = await import("esbuild").catch((error) => {
  if (error.code !== "ERR_MODULE_NOT_FOUND") throw error;
  console.error("The build dependencies are not installed. Run npm ci.");
  process.exit(1);
});

const repositoryRoot = fileURLToPath(new URL("..", import.meta.url));
const resolveDistPath = (file) => path.join(repositoryRoot, "dist", file);
const require = createRequire(import.meta.url);
const buildOptions = {
  absWorkingDir: repositoryRoot,
  bundle: true,
  platform: "node",
  target: "node26",
  format: "cjs",
  minifyWhitespace: true,
  minifySyntax: true,
  lineLimit: 500,
  outdir: "dist",
  outExtension: { ".js": ".cjs" },
  // esbuild locates its binary relative to its own files.
  external: ["esbuild"],
  // `import()` is unavailable in a script that runs from a V8 code cache.
  supported: { "dynamic-import": false },
  define: { "import.meta.url": "bundleUrl", "import.meta.resolve": "require.resolve" },
  banner: { js: '"use strict";const bundleUrl = require("node:url").pathToFileURL(__filename).href;' },
  logLevel: "warning",
};

// These libraries are several megabytes each, so they get separate bundles that load on demand.
const largeLibraries = {};
const largeLibrariesPlugin = {
  name: "large-libraries",
  setup(bundler) {
    bundler.onResolve({ filter: /^(ts-morph|gpt-tokenizer)(\/|$)/ }, ({ path }) => {
      const name = path.replaceAll("/", "-");
      largeLibraries[name] = path;
      return { path: `./${name}.cjs`, external: true };
    });
  },
};

/** Compiles and loads a TypeScript module from src that the build itself uses. */
async function importSourceModule(sourceFile, options) {
  const outfile = resolveDistPath(`${path.basename(sourceFile)}.cjs`);
  await build({ ...buildOptions, ...options, outdir: undefined, outfile, entryPoints: [sourceFile] });
  const exports = require(outfile);
  rmSync(outfile);
  return exports;
}

rmSync(resolveDistPath(""), { recursive: true, force: true });
const { NOTICES_FILE, createPackageTrackerPlugin, buildThirdPartyNotices } =
  await importSourceModule("src/pack/notices.ts");
const { DIALECTS } = await importSourceModule("src/sources/sql/registry.ts", { packages: "external" });
// A database client is needed only for a source of its dialect.
buildOptions.external.push(...DIALECTS.flatMap(({ clientPackage }) => clientPackage ?? []));
const childProcessFiles = globSync("src/**/*-process.ts", { cwd: repositoryRoot });
const bundledPackages = new Set();
await build({
  ...buildOptions,
  entryPoints: {
    mcpgen: "src/cli/launcher.ts",
    cli: "src/cli/main.ts",
    library: "src/library/index.ts",
    ...Object.fromEntries(childProcessFiles.map((file) => [path.basename(file, ".ts"), file])),
  },
  plugins: [largeLibrariesPlugin, createPackageTrackerPlugin(bundledPackages)],
});
await build({ ...buildOptions, entryPoints: largeLibraries, plugins: [createPackageTrackerPlugin(bundledPackages)] });
const { renderHelpPages } = require(resolveDistPath("cli.cjs"));
writeFileSync(resolveDistPath("help.json"), JSON.stringify(await renderHelpPages()));
await build({
  absWorkingDir: repositoryRoot,
  entryPoints: ["src/review/page/main.tsx", "src/review/page/page.css", "src/review/page/index.html"],
  loader: { ".html": "copy" },
  bundle: true,
  minify: true,
  outdir: "dist/page",
  plugins: [createPackageTrackerPlugin(bundledPackages)],
  logLevel: "warning",
});

const { SDK_FILE, bundleSdk } = await importSourceModule("src/runtime/build/sdk.ts");
writeFileSync(resolveDistPath(SDK_FILE), await bundleSdk(repositoryRoot));
writeFileSync(resolveDistPath(NOTICES_FILE), buildThirdPartyNotices(bundledPackages));

// Only index.ts has imports, and they refer to the other two files, so the declarations can be concatenated.
const { ts } = require("ts-morph");
const declarations = ["errors/codes", "library/types", "library/index"].map(
  (name) => ts.transpileDeclaration(readFileSync(path.join(repositoryRoot, `src/${name}.ts`), "utf8"), {}).outputText,
);
writeFileSync(resolveDistPath("library.d.cts"), declarations.join("").replace(/^.* from ".*";\n/gm, ""));
