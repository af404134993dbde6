import { isObject } from "../../json/values.js";
import type { SpecNode } from "./node.js";

/** The schemas that a discriminator selects among. */
export interface TaggedUnion {
  propertyName: string;
  variants: Variant[];
  /** Whether `mapping` declares the values. Implicit values are schema names, which real APIs often do not use. */
  hasMapping: boolean;
  hasDefault: boolean;
  /** Whether this is the subset of an ancestor's union that descends from one subtype. */
  isInherited?: boolean;
}

export interface Variant {
  node: SpecNode;
  /** The `mapping` keys that select this variant. */
  mappedValues: string[];
  /** The schema name, used if `mappedValues` is empty. Undefined for an inline schema. */
  implicitValue?: string;
  isInline?: boolean;
  /** Whether this variant is the `defaultMapping` target. */
  isDefault?: boolean;
}

/** Half of the limit on alternatives per schema in later stages. A larger hierarchy is treated as an open object. */
const MAX_VARIANT_COUNT = 100;
const SUBSCHEMA_KEYWORDS = ["items", "additionalProperties"];
const SUBSCHEMA_LIST_KEYWORDS = ["allOf", "oneOf", "anyOf", "prefixItems"];

/** Resolves Discriminator Objects, and the `allOf` inheritance that they rely on. */
export class DiscriminatorIndex {
  private readonly reachability = new Map<unknown, boolean>();
  private readonly unions = new Map<unknown, TaggedUnion | undefined>();
  private childrenByParent?: Map<unknown, SpecNode[]>;

  /** Whether `startNode`, or a schema that it contains or references, has a discriminator. */
  canReachDiscriminator(startNode: SpecNode): boolean {
    const predecessors = new Map<unknown, unknown>([[startNode.value, undefined]]);
    const queue = [startNode];
    for (const node of queue) {
      const isReachable = this.reachability.get(node.value);
      if (isReachable === false || !isObject(node.value)) continue;
      if (isReachable || node.value.discriminator) {
        for (let value: unknown = node.value; value; value = predecessors.get(value))
          this.reachability.set(value, true);
        return true;
      }
      for (const nextNode of listSubschemas(node)) {
        if (predecessors.has(nextNode.value)) continue;
        predecessors.set(nextNode.value, node.value);
        queue.push(nextNode);
      }
    }
    for (const { value } of queue) this.reachability.set(value, false);
    return false;
  }

  /** Returns the union defined by the discriminator of `node` or, for a mapped subtype, by that of an ancestor. */
  findUnion(node: SpecNode): TaggedUnion | undefined {
    return this.unions.getOrInsertComputed(
      node.value,
      () => this.readDeclaredUnion(node) ?? this.readInheritedUnion(node),
    );
  }

  /** Whether `node` has branches and none inherits from it. A schema that extends such a union keeps its branches. */
  isStandaloneUnion(node: SpecNode): boolean {
    const branches = listBranches(node);
    const isSubtype = (branch: SpecNode): boolean =>
      listParents(branch.tryResolve() ?? branch).some(({ value }) => value === node.value);
    return branches.length > 0 && !branches.some(isSubtype);
  }

  private readDeclaredUnion(node: SpecNode): TaggedUnion | undefined {
    const discriminator = findDiscriminator(node);
    if (!discriminator) return undefined;
    // In Swagger 2.0, `discriminator` is the property name as a string.
    const propertyName =
      typeof discriminator.value === "string" ? discriminator.value : discriminator.getString("propertyName");
    const mapping = discriminator.get("mapping").getMembers();
    const branches = listBranches(node);
    const variants = new Map<unknown, Variant>();
    const addVariant = (entry: SpecNode): Variant => {
      const target = entry.tryResolve() ?? entry;
      const isInline = target === entry && branches.includes(entry);
      const implicitValue = isInline
        ? undefined
        : (target.getString("x-discriminator-value") ?? target.getString("x-ms-discriminator-value") ?? target.key);
      return variants.getOrInsert(target.value, { node: target, mappedValues: [], implicitValue, isInline });
    };
    for (const branch of branches) addVariant(branch);
    for (const entry of mapping) {
      const target = findMappedSchema(entry);
      if (target) addVariant(target).mappedValues.push(entry.key);
    }
    const defaultTarget = findMappedSchema(discriminator.get("defaultMapping"));
    if (defaultTarget) addVariant(defaultTarget).isDefault = true;
    const hasMapping = [...variants.values()].some(({ mappedValues }) => mappedValues.length > 0);
    if (branches.length === 0) {
      for (const descendant of this.listDescendants(node)) addVariant(descendant);
      if (!hasMapping && variants.size > 0) addVariant(node);
    }
    if (!propertyName || variants.size === 0 || variants.size > MAX_VARIANT_COUNT) return undefined;
    return { propertyName, variants: [...variants.values()], hasMapping, hasDefault: defaultTarget !== undefined };
  }

  private readInheritedUnion(node: SpecNode): TaggedUnion | undefined {
    const ancestor = collectReachableNodes(node, listParents).find(findDiscriminator);
    const union = ancestor && this.findUnion(ancestor);
    if (!union?.hasMapping) return undefined;
    const subtypeValues = new Set([node, ...this.listDescendants(node)].map(({ value }) => value));
    const variants = union.variants.filter((variant) => subtypeValues.has(variant.node.value));
    const isMapped = variants.some(
      ({ node: { value }, mappedValues }) => value === node.value && mappedValues.length > 0,
    );
    return isMapped
      ? { ...union, variants, isInherited: true, hasDefault: variants.some(({ isDefault }) => isDefault) }
      : undefined;
  }

  private listDescendants(node: SpecNode): SpecNode[] {
    if (!this.childrenByParent) {
      this.childrenByParent = new Map();
      for (const child of node.listDocumentRoots().flatMap(listNamedSchemas))
        for (const parent of listParents(child)) this.childrenByParent.getOrInsert(parent.value, []).push(child);
    }
    return collectReachableNodes(node, ({ value }) => this.childrenByParent?.get(value) ?? []);
  }
}

/** Returns the Discriminator Object of `node` or of one of its inline `allOf` subschemas. */
export function findDiscriminator(node: SpecNode): SpecNode | undefined {
  return [node, ...node.get("allOf").getItems()]
    .map((subschema) => subschema.get("discriminator"))
    .find(({ exists }) => exists);
}

export function listBranches(node: SpecNode): SpecNode[] {
  return [...node.get("oneOf").getItems(), ...node.get("anyOf").getItems()];
}

function listParents(node: SpecNode): SpecNode[] {
  const subschemas = node.get("allOf").getItems();
  return subschemas.flatMap((subschema) => (subschema.reference === undefined ? [] : (subschema.tryResolve() ?? [])));
}

function listSubschemas(node: SpecNode): SpecNode[] {
  const target = node.reference === undefined ? undefined : node.tryFollowReference(node.reference);
  return [
    ...(target ? [target] : []),
    ...node.get("properties").getMembers(),
    ...SUBSCHEMA_KEYWORDS.map((keyword) => node.get(keyword)),
    ...SUBSCHEMA_LIST_KEYWORDS.flatMap((keyword) => node.get(keyword).getItems()),
  ];
}

function listNamedSchemas(root: SpecNode): SpecNode[] {
  return [...root.get("components").get("schemas").getMembers(), ...root.get("definitions").getMembers()];
}

/** A `mapping` value is resolved as a schema name first, and then as a URI reference. */
function findMappedSchema(entry: SpecNode): SpecNode | undefined {
  if (typeof entry.value !== "string") return undefined;
  const namedSchema = entry.getRoot().get("components").get("schemas").get(entry.value);
  return namedSchema.exists ? namedSchema : entry.tryFollowReference(entry.value);
}

/** Returns the nodes reachable from `startNode` in breadth-first order, excluding `startNode`. */
function collectReachableNodes(startNode: SpecNode, listNeighbors: (node: SpecNode) => SpecNode[]): SpecNode[] {
  const visitedNodes = new Map([[startNode.value, startNode]]);
  for (const node of visitedNodes.values()) {
    node.countNodes(1);
    for (const nextNode of listNeighbors(node)) visitedNodes.getOrInsert(nextNode.value, nextNode);
  }
  return [...visitedNodes.values()].slice(1);
}
