import { rmSync } from "node:fs";
import { CONTENDERS, generatePeerSources, getProjectDirectory } from "./contenders.ts";
import { measureInterleaved, printComparison } from "./measurement.ts";
import { SUBJECTS } from "./subjects.ts";

const ROUND_COUNT = 3;

export async function runBenchmark() {
  const builders = CONTENDERS.filter(({ build }) => build);
  for (const { prepare } of builders) prepare?.();
  for (const subject of SUBJECTS) {
    const title = `${subject.name}: spec to runnable server, with npm's cache warm (ms)`;
    printComparison(title, await timeBuilds(builders, subject), "ms", 8);
  }
  const [mcpgenContender] = builders;
  const sourcesOnlyPeer = { name: "the peer's sources", build: generatePeerSources };
  const title = "GitHub: full generate, compared with the generator peer without install and build (ms)";
  printComparison(title, await timeBuilds([mcpgenContender, sourcesOnlyPeer], SUBJECTS.at(-1)), "ms", 0.5);
}

function timeBuilds(builders, subject) {
  const spec = subject.getSpecPath();
  return measureInterleaved(builders, ROUND_COUNT, (contender) => {
    const directory = getProjectDirectory(contender, subject);
    rmSync(directory, { recursive: true, force: true });
    const startTime = performance.now();
    contender.build(spec, directory);
    return { ms: performance.now() - startTime };
  });
}
