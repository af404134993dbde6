import { getHeapStatistics } from "node:v8";
import { formatMegabytes, LimitError } from "../../errors/limits.js";

const BYTES_PER_MB = 1024 * 1024;
const BASE_HEAP_BYTES = 60 * BYTES_PER_MB;
/** Live heap bytes per unit, fitted to measurements on specs of 6 to 47 MB. */
const HEAP_BYTES_PER_UNIT = {
  characterCount: 5,
  jsonValueCount: 64,
  yamlValueCount: 450,
  nodeCount: 300,
  operationCount: 50_000,
};
/** `heap_size_limit` includes the young generation, which retains no long-lived objects. */
const OLD_SPACE_RATIO = 0.85;

type SizeMetric = keyof typeof HEAP_BYTES_PER_UNIT;

/** V8 aborts on heap exhaustion without a catchable error, so an oversized spec is rejected in advance. */
export function assertSufficientHeap(file: string, specSize: Partial<Record<SizeMetric, number>>): void {
  let requiredBytes = BASE_HEAP_BYTES;
  for (const [metric, count] of Object.entries(specSize))
    requiredBytes += HEAP_BYTES_PER_UNIT[metric as SizeMetric] * count;
  const availableBytes = getOldSpaceBytes();
  if (requiredBytes <= availableBytes) return;
  const suggestedMegabytes = 1024 * Math.ceil((2 * requiredBytes) / (1024 * BYTES_PER_MB));
  const message = `the spec requires about ${formatMegabytes(requiredBytes)} of heap, so set NODE_OPTIONS=--max-old-space-size=${suggestedMegabytes}`;
  throw new LimitError(file, message, `${formatMegabytes(availableBytes)} in this process`);
}

function getOldSpaceBytes(): number {
  const nodeOptions = [process.env.NODE_OPTIONS, ...process.execArgv].join(" ");
  const configuredMegabytes = Number([...nodeOptions.matchAll(/--max[-_]old[-_]space[-_]size=(\d+)/g)].at(-1)?.[1]);
  return configuredMegabytes
    ? configuredMegabytes * BYTES_PER_MB
    : getHeapStatistics().heap_size_limit * OLD_SPACE_RATIO;
}
