import { isLosslessNumber } from "lossless-json";
import { isObject, type JsonObject } from "./values.js";

/** True for an object, except a `LosslessNumber`, which `stringify` writes as a number. */
export function isRecord(value: unknown): value is JsonObject {
  return isObject(value) && !isLosslessNumber(value);
}
