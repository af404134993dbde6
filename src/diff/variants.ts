import { isDeepStrictEqual } from "node:util";
import { getOwnProperty } from "../json/values.js";
import type { Definitions } from "../model/schema.js";
import { getSchemaVariants, type SchemaVariant } from "../schema/variants.js";

/** The variants of one JSON type in one version of a union. */
type VariantSet = [variants: SchemaVariant[], definitions: Definitions];

interface VariantMatch {
  pairs: [oldVariant: SchemaVariant, newVariant: SchemaVariant][];
  removedVariants: SchemaVariant[];
  addedVariants: SchemaVariant[];
}

interface VariantProfile {
  variant: SchemaVariant;
  /** Maps each single-valued property, such as a discriminator, to its value as JSON. */
  constants: Map<string, string>;
  features: Set<string>;
}

/** Pairs each old variant with a new variant: first by equality, then by `$ref` name, then by similarity score. */
export function matchVariants(
  [oldVariants, oldDefinitions]: VariantSet,
  [newVariants, newDefinitions]: VariantSet,
): VariantMatch {
  if (oldVariants[0] && newVariants[0] && oldVariants.length + newVariants.length === 2)
    return { pairs: [[oldVariants[0], newVariants[0]]], removedVariants: [], addedVariants: [] };

  const oldProfiles = oldVariants.map((variant) => buildProfile(variant, oldDefinitions));
  const newProfiles = newVariants.map((variant) => buildProfile(variant, newDefinitions));
  const [unmatchedOld, unmatchedNew] = [new Set(oldProfiles), new Set(newProfiles)];
  const pairs: VariantMatch["pairs"] = [];
  const addPair = (oldProfile: VariantProfile, newProfile: VariantProfile): void => {
    pairs.push([oldProfile.variant, newProfile.variant]);
    unmatchedOld.delete(oldProfile);
    unmatchedNew.delete(newProfile);
  };

  for (const isSame of [isEqual, hasSameName]) {
    for (const oldProfile of unmatchedOld) {
      const newProfile = unmatchedNew.values().find((candidate) => isSame(oldProfile, candidate));
      if (newProfile) addPair(oldProfile, newProfile);
    }
  }
  const candidates = [...unmatchedOld]
    .flatMap((a) => [...unmatchedNew].map((b) => ({ a, b, score: scoreSimilarity(a, b) })))
    .filter(({ score }) => score > 0)
    .sort((a, b) => b.score - a.score);
  for (const { a, b } of candidates) if (unmatchedOld.has(a) && unmatchedNew.has(b)) addPair(a, b);
  // A remaining variant may have been merged into a variant that is already paired.
  for (const oldProfile of unmatchedOld) {
    const newProfile = newProfiles.find((candidate) => isCoveredBy(oldProfile, candidate));
    if (newProfile) addPair(oldProfile, newProfile);
  }
  return {
    pairs,
    removedVariants: [...unmatchedOld].map(({ variant }) => variant),
    addedVariants: [...unmatchedNew].map(({ variant }) => variant),
  };
}

/** Returns the label that identifies `variant` in a report. */
export function describeVariant(variant: SchemaVariant, definitions: Definitions): string {
  const name = variant.$ref ?? (variant.items?.$ref && `${variant.items.$ref}[]`);
  if (name) return `the variant ${name}`;
  const { constants } = buildProfile(variant, definitions);
  const labels = [...constants].map(([property, value]) => `${property} ${value}`);
  const members = (labels.length > 0 ? labels : Object.keys(variant.properties ?? {})).sort().slice(0, 3);
  return members.length > 0 ? `the variant with ${members.join(" and ")}` : `an ${variant.type} variant`;
}

function buildProfile(variant: SchemaVariant, definitions: Definitions): VariantProfile {
  const constants = new Map<string, string>();
  const features = new Set(variant.required?.map((name) => `required ${name}`));
  const itemVariants = variant.type === "array" ? getSchemaVariants(variant.items ?? {}, definitions) : [];
  for (const { type } of itemVariants) features.add(`items ${type}`);
  for (const { properties = {} } of [variant, ...itemVariants]) {
    for (const [name, property] of Object.entries(properties)) {
      const variants = getSchemaVariants(property, definitions);
      features.add(`property ${name}`);
      for (const { type } of variants) features.add(`type ${name} ${type}`);
      const values = variants.length === 1 ? variants[0]?.enum : undefined;
      if (values?.length === 1 && getOwnProperty(variant.properties, name))
        constants.set(name, JSON.stringify(values[0]));
    }
  }
  return { variant, constants, features };
}

function isEqual(a: VariantProfile, b: VariantProfile): boolean {
  return a.variant.$ref === b.variant.$ref && isDeepStrictEqual(a.variant, b.variant);
}

function hasSameName(a: VariantProfile, b: VariantProfile): boolean {
  return a.variant.$ref !== undefined && a.variant.$ref === b.variant.$ref && !hasConflictingConstant(a, b);
}

function hasConflictingConstant(a: VariantProfile, b: VariantProfile): boolean {
  return a.constants.entries().some(([name, value]) => (b.constants.get(name) ?? value) !== value);
}

/** Returns 0 if the variants share no feature or their discriminators differ. */
function scoreSimilarity(a: VariantProfile, b: VariantProfile): number {
  if (hasConflictingConstant(a, b)) return 0;
  const sharedConstantCount = new Set(a.constants.keys()).intersection(b.constants).size;
  const featureCount = a.features.union(b.features).size;
  return sharedConstantCount + (featureCount === 0 ? 1 : a.features.intersection(b.features).size / featureCount);
}

/** Returns true if `b` declares every property and type of `a`. */
function isCoveredBy(a: VariantProfile, b: VariantProfile): boolean {
  const isDeclared = (feature: string): boolean => feature.startsWith("required ") || b.features.has(feature);
  return a.features.size > 0 && !hasConflictingConstant(a, b) && a.features.values().every(isDeclared);
}
