import { createRequire } from "node:module";
import { setFlagsFromString } from "node:v8";
import type { Extensions, PGlite } from "@electric-sql/pglite";
import type { Json } from "../../../json/values.js";
import { serveEngine } from "../../../runtime/backends/sql/index.js";
import { getErrorMessage } from "../../../runtime/index.js";

// The process runs for only seconds, so WebAssembly tier-up compilation costs more than it saves.
setFlagsFromString("--no-wasm-tier-up --no-wasm-dynamic-tiering");

const require = createRequire(import.meta.url);
let databasePromise: Promise<PGlite> | undefined;

// The database is in-memory. The process arguments are the names of the extensions that the scripts create.
serveEngine(async ({ text, values }) => {
  try {
    databasePromise ??= require("@electric-sql/pglite").PGlite.create({
      extensions: loadBundledExtensions(process.argv.slice(2)),
    });
    const { fields, rows } = await (await (databasePromise as Promise<PGlite>)).query<Json[]>(text, values, {
      rowMode: "array",
    });
    return { columns: fields.map(({ name }) => name), rows };
  } catch (error) {
    return { errorKind: "statement", message: getErrorMessage(error) };
  }
});

function loadBundledExtensions(extensionNames: string[]): Extensions {
  const modules = extensionNames.map((name) => {
    try {
      return require(`@electric-sql/pglite/contrib/${name.replaceAll("-", "_")}`);
    } catch {
      // The CREATE EXTENSION statement fails later and is reported as a diagnostic.
      return {};
    }
  });
  return Object.assign({}, ...modules);
}
