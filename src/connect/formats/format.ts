import type { Json } from "../../json/values.js";

/** Parses a config file, and edits one value while preserving the remaining text. */
export interface ConfigFormat {
  /** Throws an `InputError` with the line number. An empty `text` parses as an empty object. */
  parse(text: string, file: string): unknown;
  setValue(text: string, path: string[], value: Json): string;
}
