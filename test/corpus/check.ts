import { execFile } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import path from "node:path";
import { promisify } from "node:util";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { REPOSITORY_ROOT } from "../support/paths.ts";
import { isPortableTool, measureToolListCost } from "../support/tool-quality.ts";
import { findSuspectEffect } from "./effects.ts";
import { startRecorder, triggerRequest } from "./requests.ts";
import { indexOperations } from "./spec-operations.ts";
import { getCorpusSpecPath } from "./specs.ts";
import { MOCK_CREDENTIAL, RequestValidator } from "./validator.ts";

/** The limit on the combined length of the server and tool names. */
const MAX_NAME_LENGTH = 57;
const OAUTH_CLIENT_VARIABLE_PATTERN = /_(CLIENT_ID|CLIENT_SECRET|REFRESH_TOKEN|TOKEN_URL|SCOPES)$/;

// The library is equivalent to `mcpgen generate` and avoids starting a process per spec.
const { read, curate, diff, emit } = createRequire(import.meta.url)("mcpgen");

/**
 * Generates, serves and calls one spec. `failures` lists mcpgen defects. The other lists describe individual
 * operations.
 */
export async function checkSpec(name, { shouldCheckTypes, shouldCheckRequests = true }) {
  const spec = JSON.parse(readFileSync(getCorpusSpecPath(name), "utf8"));
  const operations = indexOperations(spec);
  const result = { name, operations: operations.size, failures: [] };
  const tempDirectory = mkdtempSync(path.join(tmpdir(), "mcpgen-check-"));
  try {
    const project = path.join(tempDirectory, "server");
    const skippedOperations = await generateProject(getCorpusSpecPath(name), project);
    result.failures.push(...(await checkRegeneration(project)));
    result.isRegenerated = true;
    const snapshot = JSON.parse(readFileSync(path.join(project, "sources/snapshot.json"), "utf8"));
    const tools = Object.values(snapshot.tools).map(({ tool }) => tool);
    Object.assign(result, checkOperationCoverage(operations, tools, skippedOperations, result.failures));
    if (shouldCheckTypes) await checkTypes(project, result);
    await runWithServer(project, snapshot.variables, async (session) => {
      result.failures.push(...(await checkToolListing(session.client, snapshot.profile.name, tools)));
      if (shouldCheckRequests)
        Object.assign(result, await validateRequests(session, tools, operations, new RequestValidator(spec)));
    });
  } catch (error) {
    const isExpectedRejection =
      operations.size === 0 && error.name === "InputError" && /has no operation/.test(error.message);
    if (!isExpectedRejection) result.failures.push(`${error.stdout || error.stack}`.slice(0, 600));
  } finally {
    rmSync(tempDirectory, { recursive: true, force: true });
  }
  return result;
}

/** Returns only the skipped operations, so that the first plan can be garbage-collected before the second is built. */
async function generateProject(spec, project) {
  const server = curate(await read(spec, { project }));
  await emit(server);
  return server.skipped;
}

/** Verifies that `diff` and a second `generate` report no changes. Both use the same plan. */
async function checkRegeneration(project) {
  const server = curate(await read([], { project }));
  const changes = diff(server);
  const { written: writtenFiles, removed: removedFiles } = await emit(server);
  return [
    ...changes.slice(0, 5).map(({ tool, summary }) => `diff shows a change in ${tool}: ${summary}`.slice(0, 600)),
    ...[...writtenFiles, ...removedFiles].slice(0, 5).map((file) => `a second generate changes ${file}`),
  ];
}

function checkOperationCoverage(operations, tools, skippedOperations, failures) {
  const effects = new Map(tools.flatMap(({ steps, effect }) => steps.map(({ operation }) => [operation, effect])));
  for (const { steps, effect } of tools)
    if (effect === "read") for (const { operation } of steps) effects.set(operation, effect);
  const skippedIds = new Set(skippedOperations.map(({ operation }) => operation));
  for (const id of operations.keys())
    if (!effects.has(id) && !skippedIds.has(id)) failures.push(`${id} is neither reachable nor skipped`);
  const suspectEffects = [...effects].flatMap(
    ([id, effect]) => findSuspectEffect(id, operations.get(id), effect) ?? [],
  );
  return { reachable: effects.size, skipped: skippedOperations, doubts: suspectEffects };
}

async function checkTypes(project, result) {
  // A project's packages are a subset of mcpgen's.
  symlinkSync(path.join(REPOSITORY_ROOT, "node_modules"), path.join(project, "node_modules"), "junction");
  await promisify(execFile)(process.execPath, [
    path.join(REPOSITORY_ROOT, "node_modules/typescript/bin/tsc"),
    "-p",
    project,
  ]);
  result.isTypeChecked = true;
}

/** Points every base URL at the recorder. OAuth client variables are left unset, so no token is requested. */
async function runWithServer(project, variables, runChecks) {
  const recorder = await startRecorder();
  const env = { MCP_ACCESS: "all", MCP_LOG_LEVEL: "error" };
  for (const { name, description } of variables) {
    if (name.endsWith("_BASE_URL")) env[name] = `${recorder.url}/.`;
    else if (description.startsWith("A credential") || !OAUTH_CLIENT_VARIABLE_PATTERN.test(name))
      env[name] = MOCK_CREDENTIAL;
  }
  const client = new Client({ name: "corpus", version: "1" });
  try {
    const args = [path.join(project, "dist/server.js")];
    await client.connect(new StdioClientTransport({ command: process.execPath, args, env, stderr: "ignore" }));
    await runChecks({ client, recorder });
  } finally {
    await client.close();
    recorder.close();
  }
}

async function checkToolListing(client, serverName, tools) {
  const listedTools = (await client.listTools()).tools;
  const cost = measureToolListCost(listedTools.map((tool) => ({ ...tool, listed: true })));
  const allTools = [...listedTools, ...tools.map((tool) => ({ ...tool, description: "" }))];
  return [
    ...(cost.tools > 40 || cost.tokens > 8000
      ? [`listing exceeds the budget: ${cost.tools} tools, ${cost.tokens} tokens`]
      : []),
    ...(new Set(tools.map(({ name }) => name)).size < tools.length ? ["duplicate tool name"] : []),
    ...allTools
      .filter((tool) => !isPortableTool(tool) || serverName.length + tool.name.length > MAX_NAME_LENGTH)
      .map(({ name }) => `${name} is not portable`),
  ];
}

/** Calls each operation twice: with the required arguments, and with all arguments. */
async function validateRequests(session, tools, operations, validator) {
  const toolSteps = tools.flatMap((tool) => tool.steps.filter(({ match }) => !match).map((step) => ({ tool, step })));
  const scoreDirectness = ({ step }) => Number(!step.include) + Number(!step.poll && !step.after);
  const toolStepsByOperation = new Map(
    toolSteps
      .toSorted((a, b) => scoreDirectness(a) - scoreDirectness(b))
      .map((toolStep) => [toolStep.step.operation, toolStep]),
  );
  const outcomes = { accepted: 0, atFirstTry: 0, rejected: [], unsent: [], unjudged: [] };
  for (const [id, { tool, step }] of toolStepsByOperation) {
    const operation = operations.get(id);
    const calls = [];
    for (const shouldFillOptional of [false, true])
      calls.push(await triggerRequest(session, tool, step, operation, shouldFillOptional));
    const sentCalls = calls.filter(({ request }) => request);
    const createEntry = (cause, { args }) => ({
      operation: id,
      tool: tool.name,
      cause,
      args: JSON.stringify(args).slice(0, 400),
    });
    if (sentCalls.length === 0) {
      outcomes.unsent.push(createEntry(calls[0].error, calls[0]));
      continue;
    }
    try {
      for (const call of sentCalls) [call.validationError] = await validator.validateRequest(operation, call.request);
      const invalidCall = sentCalls.find(({ validationError }) => validationError);
      if (invalidCall) outcomes.rejected.push(createEntry(invalidCall.validationError, invalidCall));
      else outcomes.accepted++;
      if (!invalidCall && calls[0].attemptCount === 1) outcomes.atFirstTry++;
    } catch (error) {
      outcomes.unjudged.push(createEntry(error.message.slice(0, 200), sentCalls[0]));
    }
  }
  return outcomes;
}
