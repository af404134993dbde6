import { type BuildManifest, runBuild } from "./vendor/runtime/build/run-build.js";

/** The build defines this constant in the first line of dist/server.js. */
declare const BUILD_MANIFEST: BuildManifest;

// Each transport has a separate bundle, so that a stdio server does not load the HTTP server.
const isHttp = process.argv.some((argument) => /^--(http|host)(=|$)/.test(argument));
runBuild(__filename, BUILD_MANIFEST, isHttp ? "http.js" : "main.js");
