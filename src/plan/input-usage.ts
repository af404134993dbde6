import { BODY_INPUT_KEY } from "../http/body.js";
import { SELECTOR_WORD_PATTERN } from "../language/selector-words.js";
import { splitWords } from "../language/words.js";
import type { InputUsage } from "../model/http.js";
import type { PlannedOperation } from "../model/plan.js";
import { getRequestFormat } from "./operations.js";

/** Returns the usage of the value at `path` in an operation's inputs. */
export function getInputUsage(
  { binding, lenientInputs }: Pick<PlannedOperation, "binding" | "lenientInputs">,
  path: readonly string[],
): InputUsage {
  const [key, field = ""] = path;
  const request = getRequestFormat(binding);
  if (!request || key === undefined) return {};
  const isLenient = lenientInputs?.includes(key) === true && !isSelectorName(field);
  if (key !== BODY_INPUT_KEY) return { isLenient };
  return {
    name: path.at(-1),
    isJson: request.body?.format === "json" || request.body?.format === "sequence",
    isUpdate: request.method === "PATCH" || request.method === "PUT",
    isPartial: request.method === "PATCH",
    isLenient,
  };
}

/** Whether an input called `name` can select the operation's action, and therefore its effect. */
export function isSelectorName(name: string): boolean {
  return SELECTOR_WORD_PATTERN.test(splitWords(name).at(-1) ?? "");
}
