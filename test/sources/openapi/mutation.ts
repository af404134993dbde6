import * as fc from "fast-check";
import { stringify } from "yaml";

type Container = Record<string, unknown>;

const EDGE_CASE_STRINGS = [
  "",
  " ",
  "__proto__",
  "constructor",
  "$ref",
  "#",
  "#/",
  "%",
  "{",
  "/{a}/{a}",
  "../x",
  "*",
  "$",
  "$..*",
];
const SPEC_KEYWORDS = [
  "$ref",
  "allOf",
  "oneOf",
  "items",
  "type",
  "required",
  "enum",
  "name",
  "remove",
  "copy",
  "workflowId",
];
const edgeCaseValue = fc.oneof(
  fc.constantFrom<unknown>(
    ...EDGE_CASE_STRINGS,
    null,
    true,
    0,
    -1,
    1e308,
    [],
    {},
    [null],
    [[]],
    { $ref: "#" },
    { $ref: "%" },
    { $ref: "a#/%" },
    { $ref: "//[" },
  ),
  fc.string({ unit: "binary", maxLength: 6 }),
  fc.jsonValue({ maxDepth: 2 }),
);

/** Indexes are reduced modulo the property or byte count, so that a mutation applies to any document. */
const indexArbitrary = fc.noBias(fc.nat(1_000_000));
const mutationArbitrary = fc.record({
  kind: fc.constantFrom("replace", "remove", "rename", "add", "copy", "refer"),
  targetIndex: indexArbitrary,
  sourceIndex: indexArbitrary,
  key: fc.constantFrom(...EDGE_CASE_STRINGS, ...SPEC_KEYWORDS),
  value: edgeCaseValue,
});
const spliceArbitrary = fc.record({
  offset: indexArbitrary,
  length: fc.nat(12),
  bytes: fc.uint8Array({ maxLength: 3 }),
});

function listProperties(value: unknown, pointer = "#"): { container: Container; key: string; pointer: string }[] {
  if (typeof value !== "object" || value === null) return [];
  return Object.entries(value).flatMap(([key, member]) => {
    const childPointer = `${pointer}/${key.replaceAll("/", "~1")}`;
    return [{ container: value as Container, key, pointer: childPointer }, ...listProperties(member, childPointer)];
  });
}

function setProperty(container: Container, key: string, value: unknown): void {
  Object.defineProperty(container, key, { value: structuredClone(value), enumerable: true, configurable: true });
}

/** Generates the bytes of `originalDocument` with one to three structural mutations, and occasionally a byte splice. */
export function createMutationArbitrary(originalDocument: object, format: "json" | "yaml"): fc.Arbitrary<Buffer> {
  const optionalSplice = fc.oneof(
    { arbitrary: fc.constant(undefined), weight: 5 },
    { arbitrary: spliceArbitrary, weight: 1 },
  );
  return fc
    .tuple(fc.array(mutationArbitrary, { minLength: 1, maxLength: 3 }), optionalSplice)
    .map(([mutations, byteSplice]) => {
      const document = JSON.parse(JSON.stringify(originalDocument));
      for (const { kind, targetIndex, sourceIndex, key: newKey, value } of mutations) {
        const properties = listProperties(document);
        if (properties.length === 0) break;
        const [{ container, key }, sourceProperty] = [
          properties[targetIndex % properties.length],
          properties[sourceIndex % properties.length],
        ];
        if (kind === "replace") setProperty(container, key, value);
        if (kind === "add") setProperty(container, newKey, value);
        if (kind === "copy") setProperty(container, key, sourceProperty.container[sourceProperty.key]);
        if (kind === "refer") setProperty(container, key, { $ref: sourceProperty.pointer });
        if (kind === "rename") setProperty(container, newKey, container[key]);
        if (kind === "rename" || kind === "remove") delete container[key];
      }
      const bytes = Buffer.from(format === "json" ? JSON.stringify(document) : stringify(document));
      if (!byteSplice) return bytes;
      const startOffset = byteSplice.offset % bytes.length;
      return Buffer.concat([
        bytes.subarray(0, startOffset),
        byteSplice.bytes,
        bytes.subarray(startOffset + byteSplice.length),
      ]);
    });
}
