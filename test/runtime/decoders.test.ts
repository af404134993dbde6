import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { parseNextLink } from "../../src/runtime/backends/http/link-header.ts";
import { ToolError } from "../../src/runtime/errors.ts";
import { hasTooManyValues, parseLosslessJson } from "../../src/runtime/exact-json.ts";
import { HmacSigner } from "../../src/runtime/middleware/hmac-signer.ts";
import { getContinuation } from "../../src/runtime/results/continuation.ts";
import { decodeCursor, encodeCursor } from "../../src/runtime/results/cursor.ts";
import { FieldSelector, validateFieldPaths } from "../../src/runtime/results/field-selector.ts";
import { readPagingMarkers } from "../../src/runtime/results/paging-markers.ts";
import { buildDataView } from "../../src/runtime/results/view.ts";

fc.configureGlobal({ seed: 8, numRuns: 300 });
const assertProperty = (...args) => fc.assert(fc.property(...args));
const makeOptional = (arbitrary) => fc.option(arbitrary, { nil: undefined });
const textArbitrary = fc.string({ unit: "binary" });
const createStringArbitrary = (...units: string[]) => fc.string({ unit: fc.constantFrom(...units), maxLength: 12 });
const roundTripJson = (value: unknown) => JSON.parse(JSON.stringify(value));
const keyArbitrary = fc.constantFrom("a", "b", "a.b", "", "*", "0", "[0]", "__proto__", "constructor");
const jsonArbitrary = fc
  .anything({ key: keyArbitrary, values: [textArbitrary, fc.integer(), fc.boolean(), fc.constant(null)], maxDepth: 3 })
  .map(roundTripJson);

describe("a cursor", () => {
  const positionArbitrary = fc.record({
    value: fc.oneof(textArbitrary, fc.nat()),
    link: makeOptional(fc.dictionary(textArbitrary, textArbitrary)),
    size: makeOptional(fc.nat()),
    skipCount: makeOptional(fc.nat()),
    precedingCount: makeOptional(fc.nat()),
    previousDigest: makeOptional(fc.tuple(fc.nat(), fc.nat(), fc.nat())),
    method: makeOptional(fc.constantFrom("computed", "zeroBased", "enlarged")),
  });

  test("decodes to the position that was encoded", () => {
    assertProperty(
      positionArbitrary,
      (position) =>
        void expect(roundTripJson(decodeCursor(encodeCursor(position), undefined))).toEqual(roundTripJson(position)),
    );
  });

  test("with arbitrary content is rejected, or decodes to a well-typed position", () => {
    const forgedCursor = fc
      .array(makeOptional(fc.oneof(fc.nat(), jsonArbitrary)), { maxLength: 8 })
      .map(
        (cursorFields) =>
          `~${Buffer.from(cursorFields.map((field) => JSON.stringify(field)).join("\t")).toString("base64url")}`,
      );
    assertProperty(fc.oneof(forgedCursor, textArbitrary), (cursor) => {
      let decodedPosition: ReturnType<typeof decodeCursor>;
      try {
        decodedPosition = decodeCursor(cursor, undefined);
      } catch (error) {
        return void expect(error).toBeInstanceOf(ToolError);
      }
      // The position's token may be any JSON value, including an object. It is validated with the other inputs.
      const {
        size: pageSize = 0,
        skipCount = 0,
        precedingCount = 0,
        previousDigest: previousPage = [],
        link = {},
      } = decodedPosition;
      expect(Object.values(link).every((value) => typeof value === "string")).toBe(true);
      expect([pageSize, skipCount, precedingCount, ...previousPage].every(Number.isInteger)).toBe(true);
    });
  });
});

test("a signature verifies only with the same text, key and purpose", () => {
  const signer = new HmacSigner("k".repeat(32));
  assertProperty(
    textArbitrary,
    fc.array(textArbitrary),
    fc.nat(),
    fc.nat(3),
    textArbitrary,
    (text, purpose, rawIndex, deleteCount, insertedText) => {
      const signedText = signer.signText(text, purpose);
      const index = rawIndex % signedText.length;
      const tamperedText = signedText.slice(0, index) + insertedText + signedText.slice(index + deleteCount);
      expect(signer.verifyText(signedText, purpose)).toBe(text);
      expect(signer.verifyText(tamperedText, purpose)).toBe(tamperedText === signedText ? text : undefined);
      expect(signer.verifyText(signedText, [...purpose, ""])).toBeUndefined();
      expect(new HmacSigner().verifyText(signedText, purpose)).toBeUndefined();
    },
  );
});

describe("a Link header", () => {
  const quoteString = (text: string) => `"${text.replace(/["\\]/g, "\\$&")}"`;
  const linkArbitrary = fc.record({
    target: createStringArbitrary("/a", "?", ",", ";", "rel=next", "=").map((suffix) => `/${suffix}`),
    relations: fc.subarray(["next", "prev", "last", "self", "next-archive", "https://a.example/next"], {
      minLength: 1,
    }),
    title: makeOptional(createStringArbitrary("rel=next", "<", ">", '"', ",", ";", " ", "\\")),
    name: fc.constantFrom("rel=", "REL=", "rel = "),
    isBare: fc.boolean(),
  });
  const formatLink = ({ target, relations, title, name, isBare }) => {
    const value = isBare && relations.length === 1 ? relations[0] : quoteString(relations.join(" "));
    return `<${target}>${title === undefined ? "" : `; title=${quoteString(title)}`};${name}${value}`;
  };

  test("yields the first link with rel=next, regardless of the other links", () => {
    assertProperty(fc.array(linkArbitrary, { maxLength: 4 }), (links) => {
      const findLinkByRelation = (name: string) => links.find(({ relations }) => relations.includes(name));
      const expectedTarget =
        findLinkByRelation("next")?.target ??
        (findLinkByRelation("prev") || findLinkByRelation("last") ? null : undefined);
      expect(parseNextLink(links.map(formatLink).join(", "))).toBe(expectedTarget);
    });
  });

  test("that is malformed yields only a URL that it contains", () => {
    assertProperty(createStringArbitrary("<", ">", '"', "\\", ";", ",", "rel=", "next", "</a>"), (header) => {
      const target = parseNextLink(header);
      expect(typeof target !== "string" || header.includes(`<${target}>`)).toBe(true);
    });
  });
});

test("for any paging metadata, the next position round-trips through a cursor and sets only paging parameters", () => {
  const keyNameArbitrary = fc.constantFrom(
    "next",
    "next_cursor",
    "cursor",
    "has_more",
    "total",
    "page",
    "pages",
    "meta",
    "links",
  );
  const urlArbitrary = createStringArbitrary("page=2", "cursor=%", "&", "role=admin", "#", "//", "[").map(
    (query) => `/a?${query}`,
  );
  const valueArbitraries = [
    urlArbitrary,
    textArbitrary,
    fc.integer(),
    fc.double({ noNaN: true }),
    fc.boolean(),
    fc.constant(null),
  ];
  const bodyArbitrary = fc.object({ key: keyNameArbitrary, values: valueArbitraries, maxDepth: 2 }).map(roundTripJson);
  const styleArbitrary = fc.constantFrom("page", "offset", "token", "after");
  assertProperty(
    bodyArbitrary,
    makeOptional(urlArbitrary),
    styleArbitrary,
    fc.array(jsonArbitrary, { maxLength: 2 }),
    (body, link, style, items) => {
      const paging = { style, position: ["page"] };
      const markers = readPagingMarkers({ status: 200, body, paging: { link } }, paging);
      const { position: nextPosition } = getContinuation({ position: { precedingCount: 0 }, items, markers, paging });
      if (nextPosition)
        expect(roundTripJson(decodeCursor(encodeCursor(nextPosition), paging))).toEqual(roundTripJson(nextPosition));
      expect(Object.keys(nextPosition?.link ?? {})).not.toContain("role");
    },
  );
});

describe("fields", () => {
  const pathsArbitrary = fc.array(
    createStringArbitrary("a", "b", ".", "*", "[", "]", "[0]", "[1:]", "[:2]", "[9]", "__proto__", "constructor"),
  );
  const listLeaves = (value: unknown): unknown[] =>
    typeof value === "object" ? Object.values(value ?? {}).flatMap(listLeaves) : [value];

  test("with arbitrary paths select only existing values, and do not mutate the input", () => {
    assertProperty(jsonArbitrary, pathsArbitrary, (value, fields) => {
      const originalJson = JSON.stringify(value);
      const originalLeaves = listLeaves(value);
      for (const leaf of listLeaves(new FieldSelector(fields).selectFields(value)))
        expect(
          originalLeaves.some(
            (originalLeaf) =>
              originalLeaf === leaf || (typeof originalLeaf === "string" && originalLeaf.includes(leaf)),
          ),
        ).toBe(true);
      expect(JSON.stringify(value)).toBe(originalJson);
    });
  });

  test("never select a hidden field or exceed the size budget", () => {
    const redactionOptions = { hide: ["b"], redactText: (text: string) => text };
    assertProperty(jsonArbitrary, pathsArbitrary, fc.nat(3000), (value, fields, length) => {
      const payload = { a: [{ a: value, b: "HIDDEN" }, "x".repeat(length)], b: { a: "HIDDEN" } };
      const text = JSON.stringify(buildDataView(payload, { maxChars: 1400, fields, redactionOptions }));
      expect(text).not.toContain("HIDDEN");
      expect(text.length).toBeLessThanOrEqual(1400);
    });
  });

  test("are bounded in number and length", () => {
    for (const fields of [Array(201).fill("a"), [".".repeat(501)]])
      expect(() => validateFieldPaths("fields", fields)).toThrow(
        "fields exceeds the limit of 200 paths or 500 characters per path.",
      );
  });
});

describe("JSON text", () => {
  const edgeCaseText = createStringArbitrary('"', "\\", ",", "[", ":12345678901234567890", "1e999");

  test("preserves every integer exactly, and parses other values like JSON.parse", () => {
    assertProperty(fc.bigInt(), edgeCaseText, jsonArbitrary, (bigInteger, text, otherValue) => {
      const parsedValue = parseLosslessJson(
        `[${JSON.stringify(text)}, ${bigInteger},${JSON.stringify({ [text]: otherValue })}]`,
      );
      const expectedInteger = Number.isSafeInteger(Number(bigInteger)) ? Number(bigInteger) : `${bigInteger}`;
      expect(JSON.stringify(parsedValue)).toBe(JSON.stringify([text, expectedInteger, { [text]: otherValue }]));
    });
  });

  test("has a value count that ignores delimiters inside strings", () => {
    assertProperty(fc.array(edgeCaseText, { minLength: 1 }), (texts) => {
      const results = [texts.length - 1, texts.length].map((maxCount) =>
        hasTooManyValues(JSON.stringify(texts), maxCount),
      );
      expect(results).toEqual([true, false]);
    });
  });
});
