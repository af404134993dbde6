import { memoizeByObject } from "../../cache/memoize.js";
import type { Analysis } from "../analysis/index.js";
import { convertToPortableName } from "./input-mapping.js";

/** Options that most operations accept are API-wide settings, so they are not specific to any tool. */
export const getCommonOptionNames = memoizeByObject(({ actions, hasHints }: Analysis): Set<string> => {
  const options = (hasHints ? [] : actions).flatMap(({ operation }) =>
    operation.inputs.filter(({ role }) => role === "option"),
  );
  const isCommon = (occurrences: unknown[]): boolean =>
    occurrences.length >= 10 && occurrences.length > 0.6 * actions.length;
  const optionsByName = Map.groupBy(options, ({ name }) => convertToPortableName(name));
  return new Set([...optionsByName].filter(([, occurrences]) => isCommon(occurrences)).map(([name]) => name));
});
