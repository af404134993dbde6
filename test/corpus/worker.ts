import { checkSpec } from "./check.ts";

/** Above this heap usage the worker is restarted, so that each spec starts with a nearly empty heap. */
const MAX_HEAP_BYTES = 700e6;

process.on("message", async ({ name, options }) => {
  const initialCpuUsage = process.cpuUsage();
  const result = await checkSpec(name, options);
  const { user, system } = process.cpuUsage(initialCpuUsage);
  result.cpuSeconds = (user + system) / 1e6;
  process.send({ result, shouldRestart: process.memoryUsage().heapUsed > MAX_HEAP_BYTES });
});
