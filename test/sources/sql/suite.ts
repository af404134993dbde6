import { describeResultAccuracy } from "./accuracy-suite.ts";
import type { DatabaseEngine } from "./engines.ts";
import { describeNonSecretData } from "./non-secret-data-suite.ts";
import { describeValueRedaction } from "./redaction-suite.ts";
import { describeHiddenColumns } from "./secrets-suite.ts";
import { describeSourceKinds } from "./sources-suite.ts";
import { describeTableTools } from "./tools-suite.ts";

/** The shared suite that every database engine must pass. */
export async function describeDatabaseBehavior(engine: DatabaseEngine): Promise<void> {
  await describeTableTools(engine);
  await describeHiddenColumns(engine);
  await describeValueRedaction(engine);
  await describeResultAccuracy(engine);
  await describeNonSecretData(engine);
  describeSourceKinds(engine);
}
