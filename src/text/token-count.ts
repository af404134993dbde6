import { countTokens } from "gpt-tokenizer/encoding/o200k_base";

/** Counts the tokens of `value` as JSON. Special-token strings in a spec are counted as ordinary text. */
export function countJsonTokens(value: object): number {
  return countTokens(JSON.stringify(value), { disallowedSpecial: new Set() });
}
