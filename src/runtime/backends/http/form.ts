import { isJsonMediaType } from "../../../http/media-types.js";
import { isRecord } from "../../../json/lossless.js";
import { getOwnProperty, isEmpty } from "../../../json/values.js";
import type { FieldEncoding } from "../../../model/request-format.js";
import { ToolError } from "../../errors.js";
import {
  escapeComponent,
  formatMediaValue,
  formatValue,
  joinPairs,
  type NameValuePair,
  serializeQueryPairs,
} from "./parameter-styles.js";

/** Encodes `value` as `application/x-www-form-urlencoded`. */
export function encodeForm(value: unknown, encodings?: Record<string, FieldEncoding>): string {
  const fields = listFormFields(value).map(([name, field]): [string, NameValuePair[]] => [
    name,
    encodeField(name, field, getOwnProperty(encodings, name) ?? {}),
  ]);
  assertDistinctNames(fields);
  return joinPairs(fields.flatMap(([, pairs]) => pairs));
}

export function listFormFields(value: unknown): [name: string, value: unknown][] {
  if (!isRecord(value)) throw new ToolError("Invalid form value: expected an object of fields.");
  return Object.entries(value);
}

/** Two inputs can serialize to the same field name, because exploding an object drops its name. */
export function assertDistinctNames(inputs: [name: string, pairs: NameValuePair[]][]): void {
  const inputByFieldName = new Map<string, string>();
  for (const [input, pairs] of inputs) {
    for (const [name] of pairs) {
      const firstInput = inputByFieldName.get(name) ?? input;
      if (firstInput !== input)
        throw new ToolError(`${firstInput} and ${input} both serialize to the field ${name}. Pass only one of them.`);
      inputByFieldName.set(name, input);
    }
  }
}

export function hasStyle({ style, explode }: FieldEncoding): boolean {
  return style !== undefined || explode !== undefined;
}

/** Returns one value per array item. An empty array yields one empty value, so that the field is still sent. */
export function listFieldValues(field: unknown, { isWholeArray, isPositional }: FieldEncoding): unknown[] {
  if (!Array.isArray(field) || isWholeArray || isPositional) return [field];
  return field.length > 0 ? field : [null];
}

/** Serializes a value that has no `style`. Objects and arrays become JSON unless `mediaType` is form-urlencoded. */
export function formatFieldValue(value: unknown, { mediaType = "", encodings }: FieldEncoding): string {
  if (isRecord(value) && /x-www-form-urlencoded/i.test(mediaType)) return encodeForm(value, encodings);
  return isJsonMediaType(mediaType) ? formatMediaValue(value, mediaType) : formatValue(value);
}

function encodeField(name: string, field: unknown, encoding: FieldEncoding): NameValuePair[] {
  if (hasStyle(encoding)) return serializeQueryPairs(name, isEmpty(field) ? "" : field, encoding);
  const texts = listFieldValues(field, encoding).map((value) => formatFieldValue(value, encoding));
  return texts.map((text) => [escapeComponent(name), escapeComponent(text)]);
}
