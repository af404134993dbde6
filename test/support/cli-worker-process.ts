/** Calls the built CLI's `main` for each message, with the working directory, environment and output of that call. */

import { createRequire } from "node:module";
import { inspect } from "node:util";

const require = createRequire(import.meta.url);
const { main } = require("../../dist/cli.cjs");

// Starts esbuild with one thread and fewer garbage collections, which saves CPU time while other tests use every core.
Object.assign(process.env, { GOMAXPROCS: "1", GOGC: "400" });
void require("esbuild").transform("");

function replaceEnvironment(env) {
  for (const name of Object.keys(process.env)) delete process.env[name];
  Object.assign(process.env, env);
}

function captureOutput(stream) {
  const chunks = [];
  stream.write = (chunk) => chunks.push(Buffer.from(chunk)) > 0;
  return () => Buffer.concat(chunks.splice(0)).toString();
}

const drainStdout = captureOutput(process.stdout);
const drainStderr = captureOutput(process.stderr);
const initialDirectory = process.cwd();

process.on("message", async ({ args, cwd = initialDirectory, env }) => {
  process.exitCode = 0;
  replaceEnvironment(env);
  try {
    process.chdir(cwd);
    await main(args);
  } catch (error) {
    // Matches how Node.js reports an uncaught error.
    process.stderr.write(`${inspect(error)}\n`);
    process.exitCode = 1;
  }
  // `cwd` is usually a temporary directory that is about to be deleted.
  process.chdir(initialDirectory);
  process.send({ status: process.exitCode, stdout: drainStdout(), stderr: drainStderr() });
});
process.on("disconnect", () => process.exit());
