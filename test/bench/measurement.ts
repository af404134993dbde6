/**
 * Measures each contender once per round in rotating order, so that system load affects all equally. Returns medians.
 */
export async function measureInterleaved(contenders, roundCount, measureOnce) {
  const samples = new Map(contenders.map((contender) => [contender, []]));
  for (let round = 0; round < roundCount; round++) {
    for (const index of contenders.keys()) {
      const contender = contenders[(index + round) % contenders.length];
      samples.get(contender).push(await measureOnce(contender));
    }
  }
  return [...samples].map(([{ name }, contenderSamples]) => ({
    name,
    ...Object.fromEntries(
      Object.keys(contenderSamples[0]).map((key) => [
        key,
        computeMedian(contenderSamples.map((sample) => sample[key])),
      ]),
    ),
  }));
}

function computeMedian(values) {
  return values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];
}

/** Prints the metric `key` of each row, and the ratio between mcpgen (the first row) and the best peer. */
export function printComparison(title, rows, key, target, preferredDirection = "less") {
  const [mcpgenValue, ...peerValues] = rows.map((row) => row[key]);
  const ratio =
    preferredDirection === "less" ? Math.min(...peerValues) / mcpgenValue : mcpgenValue / Math.max(...peerValues);
  const label = preferredDirection === "less" ? "better peer / mcpgen" : "mcpgen / better peer";
  const targetStatus = target === undefined ? "" : `, target ${target}x: ${ratio >= target ? "met" : "MISSED"}`;
  console.log(`\n${title}`);
  for (const row of rows)
    console.log(`  ${row.name.padEnd(24)}${Math.round(row[key]).toLocaleString("en").padStart(9)}`);
  console.log(`  ${label.padEnd(24)}${ratio.toFixed(2).padStart(9)}x${targetStatus}`);
}
