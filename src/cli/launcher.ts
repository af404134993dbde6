import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { readPackageManifest } from "../installation.js";
import { requireCached } from "../runtime/build/code-cache.js";
import { applyStyle, handleOutputErrors, printLines, printWarning } from "./output.js";

const resolveSiblingFile = (file: string): string => fileURLToPath(new URL(file, import.meta.url));
const args = process.argv.slice(2);

handleOutputErrors();
if (args[0] === "help" || (args[0] !== "--get-yargs-completions" && args.some((arg) => /^(-h|--help)$/.test(arg))))
  printHelp();
else if (args.length === 1 && /^(-v|-V|--version)$/.test(args.join())) printLines([readPackageManifest().version]);
else if (hasWorkingDirectory())
  void (requireCached(resolveSiblingFile("cli.cjs")) as typeof import("./main.js")).main(args);
else {
  printWarning("The working directory does not exist. Change to an existing directory.");
  process.exitCode = 2;
}

/** Reads the prebuilt help.json, because loading the commands takes several times as long as starting Node. */
function printHelp(): void {
  const helpPages: Record<string, string> = JSON.parse(readFileSync(resolveSiblingFile("help.json"), "utf8"));
  const helpPage = helpPages[args.find((arg) => Object.hasOwn(helpPages, arg)) ?? ""] as string;
  printLines(helpPage.split("\n").map((line) => (/^\S.*:$/.test(line) ? [applyStyle("bold", line)] : line)));
}

function hasWorkingDirectory(): boolean {
  try {
    return process.cwd() !== "";
  } catch {
    return false;
  }
}
