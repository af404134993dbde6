import { execFile } from "node:child_process";
import path from "node:path";
import { getDefaultEnvironment } from "@modelcontextprotocol/client/stdio";
import { callCliWorker } from "./cli-worker.ts";
import { createTempDirectory, resolveSpecFile } from "./files.ts";
import { CLI_PATH } from "./paths.ts";

/** These commands hold connections or child processes until the process exits. */
const PROCESS_COMMANDS = ["serve", "call", "doctor"];
/** The launcher handles these arguments itself, or they keep the process running. */
const PROCESS_ARGUMENT_PATTERN = /^(help|completion|-[hvV]|--(help|version|get-yargs-completions|watch|web))$/;
/** Node.js reads these variables at startup. */
const STARTUP_VARIABLE_PATTERN = /^(NODE_|LC_|LANG$|TZ$)/;

export interface ProcessResult {
  status: number;
  stdout: string;
  stderr: string;
}

export interface RunOptions {
  cwd?: string;
  /** Merged into the default environment that an MCP client passes to a server. */
  env?: Record<string, string | undefined>;
}

export interface ReportedTool {
  name: string;
  description: string;
  inputSchema: { type: "object"; properties: Record<string, Record<string, unknown>>; required?: string[] };
  annotations: Record<string, boolean>;
  toolset: string;
  listed: boolean;
  operations: string[];
}

export function runProcess(command: string, args: string[], { cwd, env }: RunOptions = {}): Promise<ProcessResult> {
  return new Promise((resolve, reject) => {
    const options = { cwd, env: { ...getDefaultEnvironment(), ...env }, maxBuffer: 2 ** 28 };
    const child = execFile(command, args, options, (error, stdout, stderr) => {
      if (child.exitCode === null || child.exitCode < 0) reject(error);
      else resolve({ status: child.exitCode, stdout, stderr });
    });
    child.stdin?.end();
  });
}

/** Runs mcpgen in a new process. Use it to test process-level behavior, such as startup, exit and concurrency. */
export function spawnMcpgen(args: string[], options?: RunOptions): Promise<ProcessResult> {
  return runProcess(process.execPath, [CLI_PATH, ...args], options);
}

/**
 * Runs mcpgen in the CLI worker if the command allows it, and otherwise in a new process. Set `MCPGEN_TEST_SPAWN` to
 * use a new process for every command.
 */
export function runMcpgen(args: string[], { cwd, env = {} }: RunOptions = {}): Promise<ProcessResult> {
  const canUseWorker =
    !process.env.MCPGEN_TEST_SPAWN &&
    !PROCESS_COMMANDS.includes(args[0]) &&
    !args.some((arg) => PROCESS_ARGUMENT_PATTERN.test(arg)) &&
    !Object.keys(env).some((name) => STARTUP_VARIABLE_PATTERN.test(name));
  if (!canUseWorker) return spawnMcpgen(args, { cwd, env });
  return callCliWorker({ args, cwd, env: { ...getDefaultEnvironment(), ...env } });
}

/** Throws if the process exits with a non-zero status. */
export async function getStdout(resultPromise: Promise<ProcessResult>): Promise<string> {
  const { status, stdout, stderr } = await resultPromise;
  if (status !== 0) throw new Error(`Exit status ${status}: ${stderr}${stdout}`);
  return stdout;
}

/** Runs `mcpgen tools --json` on `source`, which is a spec or a project directory. */
export async function getToolReport(
  source: string | object,
  ...args: string[]
): Promise<{ tools: ReportedTool[]; skipped: { operation: string; reason: string }[] }> {
  return JSON.parse(await getStdout(runMcpgen(["tools", resolveSpecFile(source), "--json", ...args])));
}

/** Generates a project in a temporary directory and returns its path. */
export async function generateTempProject(spec: string | object, ...args: string[]): Promise<string> {
  const projectDirectory = path.join(createTempDirectory(), "server");
  await getStdout(runMcpgen(["generate", resolveSpecFile(spec), "-o", projectDirectory, ...args]));
  return projectDirectory;
}
