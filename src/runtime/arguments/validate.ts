import type { OutputUnit } from "@cfworker/json-schema";
import { LosslessNumber } from "lossless-json";
import { parseJsonPointer } from "../../json/pointer.js";
import { deduplicate, getOwnProperty, isObject, mapValues } from "../../json/values.js";
import type { Definitions, Schema } from "../../model/schema.js";
import { createUnionSchema, getObjectSchema, getSchemaVariants } from "../../schema/variants.js";
import { FileArgument } from "../backend.js";
import { type ValidationIssue, ValueCoercer } from "./coerce.js";
import { listSchemaErrors } from "./schema-validator.js";

/** Errors for these keywords only wrap a nested error, which has a separate entry. */
const WRAPPER_KEYWORDS = new Set(["properties", "items", "$ref", "additionalProperties"]);

/** Returns the coerced value and its validation issues. */
export function validateValue<T>(
  rawValue: T,
  schema: Schema,
  definitions: Definitions,
): { value: T; issues: ValidationIssue[] } {
  const coercer = new ValueCoercer(definitions);
  const value = coercer.coerceValue(rawValue, schema) as T;
  if (coercer.issues.length > 0) return { value, issues: coercer.issues };
  const errors = listSchemaErrors(convertToPlainJson(value), schema, definitions);
  return { value, issues: errors.length === 0 ? [] : convertToIssues(errors, schema, definitions) };
}

/** Returns the subschema of `root` that describes the value at `path`. */
export function findSchemaAtPath(root: Schema, path: readonly string[], definitions: Definitions): Schema | undefined {
  let schema: Schema | undefined = root;
  for (const key of path) {
    if (!schema) break;
    const itemSchemas: Schema[] = /^\d+$/.test(key)
      ? getSchemaVariants(schema, definitions).flatMap((variant) => variant.items ?? [])
      : [];
    schema = itemSchemas.length > 0 ? createUnionSchema(itemSchemas) : getPropertySchema(schema, key, definitions);
  }
  return schema;
}

function getPropertySchema(schema: Schema, key: string, definitions: Definitions): Schema | undefined {
  const { properties, additionalProperties } = getObjectSchema(schema, definitions) ?? {};
  const defaultSchema = typeof additionalProperties === "object" ? additionalProperties : undefined;
  return getOwnProperty(properties, key) ?? defaultSchema;
}

function convertToPlainJson(value: unknown): unknown {
  if (typeof value !== "object" || value === null) return value;
  if (value instanceof LosslessNumber) return Number(value.value);
  if (value instanceof FileArgument) return value.input.text ?? "file";
  return isObject(value) ? mapValues(value, convertToPlainJson) : (value as unknown[]).map(convertToPlainJson);
}

function convertToIssues(errors: OutputUnit[], root: Schema, definitions: Definitions): ValidationIssue[] {
  const leafErrors = errors.filter((error) => !WRAPPER_KEYWORDS.has(error.keyword) && !isInOtherBranch(error, errors));
  const issues = leafErrors.flatMap((error): ValidationIssue[] => {
    const path = parseJsonPointer(decodeURI(error.instanceLocation));
    const { keyword } = error;
    if (keyword === "required")
      return [{ path: [...path, /"(.*)"/s.exec(error.error)?.[1] ?? ""], keyword, message: "is required" }];
    const isCause = ({ keywordLocation }: OutputUnit): boolean =>
      keywordLocation.startsWith(`${error.keywordLocation}/`);
    if (keyword === "anyOf" && leafErrors.some(isCause)) return [];
    const schema = findSchemaAtPath(root, path, definitions);
    // The validator also reports an invalid declared property as an additional property.
    if (keyword === "false" && schema) return [];
    return [{ path, keyword, message: formatSchemaError(error, getSchemaVariants(schema ?? {}, definitions)) }];
  });
  // Reports one issue per value. `not` issues are grouped separately, since lenient validation may ignore the others.
  const groups = Map.groupBy(issues, ({ path, keyword }) => `${keyword === "not"}/${path.join("/")}`);
  const uniqueIssues = [...groups.values()].map(([firstIssue]) => firstIssue as ValidationIssue);
  return uniqueIssues.length > 0 ? uniqueIssues : [{ path: [], message: "has an invalid combination of fields" }];
}

/** For a union, only the errors of the branch that is closest to the value are reported. */
function isInOtherBranch(error: OutputUnit, errors: OutputUnit[]): boolean {
  return errors.some((unionError) => {
    const prefix = `${unionError.keywordLocation}/`;
    const isInUnion = (unit: OutputUnit): boolean =>
      unit.keywordLocation.startsWith(prefix) && unit.instanceLocation.startsWith(unionError.instanceLocation);
    if (unionError.keyword !== "anyOf" || !isInUnion(error)) return false;
    const getBranch = (unit: OutputUnit): string => unit.keywordLocation.slice(prefix.length).split("/")[0] as string;
    const costsByBranch = new Map<string, number>();
    for (const unit of errors.filter(isInUnion))
      costsByBranch.set(getBranch(unit), (costsByBranch.get(getBranch(unit)) ?? 0) + getMismatchCost(unit, unionError));
    const [closestBranch] = [...costsByBranch].filter(([, cost]) => cost < Infinity).sort((a, b) => a[1] - b[1]);
    return getBranch(error) !== closestBranch?.[0];
  });
}

/** The type, a tag such as `kind` and the provided fields indicate the intended branch. Nested errors do not. */
function getMismatchCost({ keyword, instanceLocation }: OutputUnit, unionError: OutputUnit): number {
  const depth = instanceLocation.slice(unionError.instanceLocation.length).split("/").length - 1;
  if (depth === 0 && keyword === "type") return Infinity;
  if (depth <= 1 && keyword === "enum") return 300;
  return depth === 0 && keyword === "required" ? 100 : 1;
}

function formatSchemaError({ keyword, error }: OutputUnit, variants: readonly Schema[]): string {
  if (keyword === "anyOf") {
    const requirements = variants.map(({ required = [] }) => required.join(" and "));
    const hasRequirements = requirements.length > 1 && requirements.every(Boolean);
    const suffix = hasRequirements ? `, which require one of: ${deduplicate(requirements).join(" | ")}` : "";
    return `must match one of the allowed schemas${suffix}`;
  }
  if (keyword === "type")
    return `must be ${/Expected (.*)\.$/.exec(error)?.[1]?.replaceAll('"', "").replaceAll(",", " or")}`;
  if (keyword === "false") return "is not a known field";
  if (keyword === "enum") return "is not one of the allowed values";
  if (keyword === "not") return "is a reserved path segment that matches another operation";
  const bound = variants.map((variant) => variant[keyword as keyof Schema]).find((value) => value !== undefined);
  if (bound === undefined) return error;
  return `violates ${keyword} ${typeof bound === "string" ? bound : JSON.stringify(bound)}`;
}
