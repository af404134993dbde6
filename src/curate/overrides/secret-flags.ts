import type { ArgumentConfig } from "../../config/schema.js";
import { getPrimaryVariant } from "../../schema/variants.js";
import { isRevealSecretsFlag } from "../../secrets/field-names.js";
import type { ToolCandidate } from "../candidate.js";
import { applyArgumentOverrides } from "./argument-overrides.js";

/** Hides or disables arguments such as `include_secrets`, unless the tool's effect is "credential". */
export function removeSecretFlags(candidate: ToolCandidate): ToolCandidate {
  const { effect, source, args } = candidate;
  if (effect === "credential" || source.hasHints || candidate.isWorkflow) return candidate;
  const overrides = args.flatMap(({ name, role, schema, required }): [string, ArgumentConfig][] => {
    if (!isRevealSecretsFlag(name) || role === "identifier" || (effect !== "read" && role === "field")) return [];
    const primarySchema = getPrimaryVariant(schema, source.catalog.definitions);
    const isEnabledByDefault = String(schema.default ?? primarySchema.default) === "true";
    if (!required && !isEnabledByDefault) return [[name, { hide: true }]];
    if (primarySchema.enum && !primarySchema.enum.some((value) => String(value) === "false")) return [];
    const { type } = primarySchema;
    return [[name, { value: type === "string" ? "false" : type === "integer" ? 0 : false }]];
  });
  return applyArgumentOverrides(candidate, Object.fromEntries(overrides), []);
}
