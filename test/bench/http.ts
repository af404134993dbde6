import path from "node:path";
import { prepareCall, readCpuMicroseconds, readMemoryMegabytes, startStubApi } from "./calls.ts";
import { buildPeerProject, CONTENDERS, getProjectDirectory } from "./contenders.ts";
import { openHttpSession } from "./http-session.ts";
import { measureInterleaved, printComparison } from "./measurement.ts";
import { SUBJECTS } from "./subjects.ts";

const ROUND_COUNT = 3;
const CONCURRENCY_LEVELS = [1, 16, 128];
const WARM_UP_CALL_COUNT = 3000;
const CALL_COUNT = 3000;
const SOAK_TEST = { callCount: 100_000, batchCount: 10 };
const LATEST_REVISION = "2026-07-28";
const API_KEY = "bench-key-of-sufficient-length";

export async function runBenchmark() {
  const [subject] = SUBJECTS;
  const api = await startStubApi(subject);
  const [mcpgenContender, generator, proxy] = CONTENDERS;
  const peerDirectory = `${getProjectDirectory(generator, subject)}-http`;
  buildPeerProject(subject.getSpecPath(), peerDirectory, "--transport", "streamable-http");
  const createHttpContender = (contender, buildCommand) => {
    const { server, params } = prepareCall(contender, subject, api);
    return { name: contender.name, params, getCommand: (port) => buildCommand(`${port}`, server) };
  };
  // mcpgen also authenticates, rate-limits and audits each call, which the peers do not.
  const limitVariables = {
    MCP_API_KEYS: `bench:${API_KEY}`,
    MCP_CALLS_PER_MINUTE: "2000000",
    MCP_CONCURRENT_CALLS: "128",
  };
  const legacyContender = createHttpContender(mcpgenContender, (port, { args, env }) => ({
    args: [...args, "--http", port],
    env: { ...env, ...limitVariables },
    headers: { authorization: `Bearer ${API_KEY}` },
  }));
  const latestContender = { ...legacyContender, name: `mcpgen, ${LATEST_REVISION}`, revision: LATEST_REVISION };
  const peers = [
    createHttpContender(generator, (PORT, { env }) => ({
      args: [path.join(peerDirectory, "build/index.js")],
      env: { ...env, PORT },
    })),
    createHttpContender(proxy, (port, { args }) => ({ args: [...args, "--transport", "http", "--port", port] })),
  ];

  const [legacyResult, latestResult, ...peerResults] = await measureInterleaved(
    [legacyContender, latestContender, ...(await filterWorkingPeers(peers))],
    ROUND_COUNT,
    (contender) => measureLoad(contender, api),
  );
  for (const rows of [legacyResult, latestResult].map((row) => [row, ...peerResults])) {
    for (const concurrency of CONCURRENCY_LEVELS) {
      const title = `${subject.name} over HTTP, ${concurrency} in flight`;
      printComparison(`${title}: calls per second`, rows, `rate${concurrency}`, 1.7, "more");
      printComparison(`${title}: p99 (µs)`, rows, `p99${concurrency}`, 1.7);
    }
    printComparison(`${subject.name} over HTTP: the server's CPU per call (µs)`, rows, "cpu");
  }
  await measureMemory(legacyContender);
  api.stop();
}

async function filterWorkingPeers(peers) {
  const workingPeers = [];
  for (const peer of peers) {
    try {
      const session = await openHttpSession(peer.getCommand);
      await session.call(peer.params).finally(session.close);
      workingPeers.push(peer);
    } catch {
      console.log(`\n${peer.name} failed the HTTP handshake or the first call, and is skipped.`);
    }
  }
  if (workingPeers.length === 0) throw new Error("All peers failed the HTTP handshake or the first call.");
  return workingPeers;
}

/** Returns the latency of each call in microseconds. */
async function generateLoad({ call: callTool }, params, callCount, concurrency) {
  const latencies = [];
  let startedCount = 0;
  const runWorker = async () => {
    while (startedCount++ < callCount) {
      const startTime = performance.now();
      await callTool(params);
      latencies.push((performance.now() - startTime) * 1000);
    }
  };
  await Promise.all(Array.from({ length: concurrency }, runWorker));
  return latencies;
}

async function measureLoad({ name, getCommand, params, revision }, api) {
  const session = await openHttpSession(getCommand, revision);
  try {
    await generateLoad(session, params, WARM_UP_CALL_COUNT, CONCURRENCY_LEVELS.at(-1));
    const [metrics, cpuBefore, requestCountBefore] = [{}, readCpuMicroseconds(session.pid), api.requestCount];
    for (const concurrency of CONCURRENCY_LEVELS) {
      const startTime = performance.now();
      const latencies = await generateLoad(session, params, CALL_COUNT, concurrency);
      metrics[`rate${concurrency}`] = CALL_COUNT / ((performance.now() - startTime) / 1000);
      metrics[`p99${concurrency}`] = latencies.sort((a, b) => a - b)[Math.floor(CALL_COUNT * 0.99)];
    }
    const totalCallCount = CALL_COUNT * CONCURRENCY_LEVELS.length;
    if (api.requestCount - requestCountBefore !== totalCallCount)
      throw new Error(`${name} did not send exactly one API request per call.`);
    return { ...metrics, cpu: (readCpuMicroseconds(session.pid) - cpuBefore) / totalCallCount };
  } finally {
    await session.close();
  }
}

/** Alternates both protocol revisions on one server to detect a memory leak in either. */
async function measureMemory({ name, getCommand, params }) {
  const { callCount, batchCount } = SOAK_TEST;
  const session = await openHttpSession(getCommand);
  let totalCallCount = 0;
  const callTool = () => session.call(params, totalCallCount++ % 2 ? LATEST_REVISION : undefined);
  try {
    const rssSamples = [];
    while (rssSamples.length < batchCount) {
      await generateLoad({ call: callTool }, params, callCount / batchCount, 16);
      rssSamples.push(Math.round(readMemoryMegabytes(session.pid, "VmRSS")));
    }
    console.log(
      `\n${name} over HTTP: resident memory after each ${callCount / batchCount} of ${callCount} calls, half of each revision (MB)`,
    );
    console.log(`  ${rssSamples.join(" ")}`);
  } finally {
    await session.close();
  }
}
