import { assertNoPendingTransaction } from "../../project/transaction.js";
import { assertProject, createOutdatedError } from "../generated-project.js";
import { type GenerationPlan, type GenerationRequest, planGeneration } from "./plan-generation.js";

type ProjectDiff = Required<Pick<GenerationPlan, "changes" | "baseline" | "compatibilityWarnings">>;

/** Compares the last generation with the next one. Does not write files. */
export async function diffProject(request: GenerationRequest & { directory: string }): Promise<ProjectDiff> {
  const { directory } = request;
  assertProject(directory, { action: "passAgainst" });
  assertNoPendingTransaction(directory);
  const { changes, baseline, compatibilityWarnings } = await planGeneration({ ...request, isLenient: true });
  if (changes && baseline) return { changes, baseline, compatibilityWarnings };
  throw createOutdatedError(directory, `${directory} is not generated yet, so it has no baseline to compare with.`);
}
