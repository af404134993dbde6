import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { CONTENDERS, getProjectDirectory, getServerCommand } from "./contenders.ts";
import { measureInterleaved, printComparison } from "./measurement.ts";
import { openSession } from "./session.ts";
import { SUBJECTS } from "./subjects.ts";

const ROUND_COUNT = 3;
/** V8 keeps optimizing for several thousand calls, so both the first and the last batch are reported. */
const BATCH_COUNT = 3;
const CALLS_PER_BATCH = 2000;
/** Linux reports CPU time in hundredths of a second. */
const MICROSECONDS_PER_TICK = 10_000;

export async function runBenchmark() {
  for (const subject of SUBJECTS) {
    const api = await startStubApi(subject);
    const preparedCalls = CONTENDERS.map((contender) => ({
      name: contender.name,
      ...prepareCall(contender, subject, api),
    }));
    const rows = await measureInterleaved(preparedCalls, ROUND_COUNT, (contender) =>
      measureCalls(contender, subject, api),
    );
    api.stop();
    const title = `${subject.name}: CPU per call of ${subject.operation} (response of ${api.bytes} bytes)`;
    printComparison(`${title}, first ${CALLS_PER_BATCH} calls (µs)`, rows, "firstCpu", 1.7);
    printComparison(
      `${title}, last ${CALLS_PER_BATCH} of ${BATCH_COUNT * CALLS_PER_BATCH} calls (µs)`,
      rows,
      "lastCpu",
      1.7,
    );
    printComparison(
      `${subject.name}: peak memory over ${BATCH_COUNT * CALLS_PER_BATCH} calls (MB)`,
      rows,
      "memory",
      1.43,
    );
  }
}

/** Returns the server command of `contender` and the tools/call params for the operation of `subject`. */
export function prepareCall(contender, subject, api) {
  const server = getServerCommand(contender, subject, api.url);
  const name = contender.getToolName({ ...subject, directory: getProjectDirectory(contender, subject) });
  return { server, params: { name, arguments: subject.args } };
}

async function measureCalls({ name, server, params }, subject, api) {
  const { pid, request, close } = await openSession(server);
  try {
    const cpuPerCall = [];
    for (let batch = 0; batch < BATCH_COUNT; batch++) {
      const [cpuBefore, requestCountBefore] = [readCpuMicroseconds(pid), api.requestCount];
      for (let callIndex = 0; callIndex < CALLS_PER_BATCH; callIndex++) await request("tools/call", params);
      if (api.requestCount - requestCountBefore !== CALLS_PER_BATCH)
        throw new Error(`${name} did not send exactly one request to ${subject.path} per call.`);
      cpuPerCall.push((readCpuMicroseconds(pid) - cpuBefore) / CALLS_PER_BATCH);
    }
    return { firstCpu: cpuPerCall[0], lastCpu: cpuPerCall.at(-1), memory: readMemoryMegabytes(pid, "VmHWM") };
  } finally {
    await close();
  }
}

export async function startStubApi({ path, getResponseBody }) {
  const body = Buffer.from(JSON.stringify(getResponseBody()));
  const server = createServer((request, response) => {
    if (request.url === path) api.requestCount++;
    response.writeHead(200, { "content-type": "application/json", "content-length": body.length }).end(body);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${server.address().port}`;
  const api = { url, bytes: body.length, requestCount: 0, stop: () => server.close().closeAllConnections() };
  return api;
}

/** Sums utime and stime, fields 14 and 15 in proc_pid_stat(5). `fields` starts at field 3. */
export function readCpuMicroseconds(pid) {
  const fields = readFileSync(`/proc/${pid}/stat`, "utf8").split(") ").at(-1).split(" ");
  return (Number(fields[11]) + Number(fields[12])) * MICROSECONDS_PER_TICK;
}

/** `field` is a field name from proc_pid_status(5). */
export function readMemoryMegabytes(pid, field) {
  return Number(new RegExp(`${field}:\\s*(\\d+)`).exec(readFileSync(`/proc/${pid}/status`, "utf8"))[1]) / 1024;
}
