import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { CONTENDERS, getServerCommand } from "./contenders.ts";
import { measureInterleaved, printComparison } from "./measurement.ts";
import { openSession } from "./session.ts";
import { SUBJECTS } from "./subjects.ts";

const ROUND_COUNT = 11;
const TARGET_RATIOS = { sample: 2.5, GitHub: 4 };

export async function runBenchmark() {
  for (const subject of SUBJECTS) {
    const startAndCloseServer = async (contender) => {
      const session = await openSession(getServerCommand(contender, subject));
      await session.close();
      return session;
    };
    const coldResults = await measureInterleaved(CONTENDERS, 1, async (contender) => {
      const { tools, startMs } = await startAndCloseServer(contender);
      return { tokens: countTokens(JSON.stringify(tools)), startMs };
    });
    const warmResults = await measureInterleaved(CONTENDERS, ROUND_COUNT, async (contender) => ({
      startMs: (await startAndCloseServer(contender)).startMs,
    }));
    printComparison(`${subject.name}: tokens in tools/list (o200k)`, coldResults, "tokens");
    printComparison(`${subject.name}: cold start to tools/list, one run (ms)`, coldResults, "startMs");
    printComparison(`${subject.name}: start to tools/list (ms)`, warmResults, "startMs", TARGET_RATIOS[subject.name]);
  }
}
