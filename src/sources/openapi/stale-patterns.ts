import { createContext, Script } from "node:vm";
import { getOwnProperty, isObject } from "../../json/values.js";
import { listExamples } from "./examples.js";
import type { SpecNode } from "./node.js";
import { convertToPortablePattern } from "./schema-keywords.js";

interface PatternTest {
  text: string;
  /** The alternative Schema Objects whose `pattern` applies to `text`. */
  patterns: { schema: object; expression: RegExp }[];
  isMatched?: boolean;
}

/** Bounds the search, since unions multiply the schemas that an example is compared with. */
const MAX_VISIT_COUNT = 200_000;
const MATCH_TIMEOUT_MS = 1000;
const MAX_TIMEOUT_COUNT = 3;
/** Matches the placeholder values that spec generators emit when the author provides no example. */
const PLACEHOLDER_EXAMPLE_PATTERN = /^(|string|<[^<>]*>)$/;
const MATCH_SCRIPT = new Script("matchRemaining()");

/** Maps each Schema Object whose `pattern` rejects an example or default in the spec to the rejected value. */
export function findStalePatterns(roots: SpecNode[]): Map<unknown, string> {
  const tests = collectPatternTests(roots);
  runPatternTests(tests);
  const failedTests = tests.filter(({ isMatched }) => isMatched === false);
  return new Map(failedTests.flatMap(({ text, patterns }) => patterns.map(({ schema }) => [schema, text] as const)));
}

function collectPatternTests(roots: SpecNode[]): PatternTest[] {
  const tests: PatternTest[] = [];
  let visitCount = 0;

  /** Returns `nodes` and all schemas that they include through `$ref`, `allOf`, `anyOf` and `oneOf`. */
  function flattenSchemas(nodes: SpecNode[]): SpecNode[] {
    const visitedNodes = new Map<unknown, SpecNode>();
    const queue = [...nodes];
    for (const node of queue) {
      if (!isObject(node.value) || visitedNodes.has(node.value) || ++visitCount > MAX_VISIT_COUNT) continue;
      visitedNodes.set(node.value, node);
      const target = node.reference === undefined ? undefined : node.tryFollowReference(node.reference);
      if (target) queue.push(target);
      for (const keyword of ["allOf", "anyOf", "oneOf"])
        for (const subschema of node.get(keyword).getItems()) queue.push(subschema);
    }
    return [...visitedNodes.values()];
  }

  function visitValue(value: unknown, nodes: SpecNode[]): void {
    if (typeof value !== "string" && (typeof value !== "object" || value === null)) return;
    const schemas = flattenSchemas(nodes);
    if (schemas.length === 0) return;
    if (Array.isArray(value)) {
      const itemSchemas = schemas.map((schema) => schema.get("items"));
      for (const item of value) visitValue(item, itemSchemas);
    } else if (typeof value === "object") {
      for (const [name, member] of Object.entries(value)) {
        const propertySchemas = schemas.map((schema) => schema.get("properties").get(name));
        const isDeclared = propertySchemas.some(({ exists }) => exists);
        visitValue(member, isDeclared ? propertySchemas : schemas.map((schema) => schema.get("additionalProperties")));
      }
    } else if (!PLACEHOLDER_EXAMPLE_PATTERN.test(value) && !schemas.some((schema) => isEnumBranch(schema, value))) {
      const patterns = schemas.flatMap(compilePattern);
      if (patterns.length > 0) tests.push({ text: value, patterns });
    }
  }

  const visitedValues = new Set<unknown>();
  function visitSpec(value: unknown, root: SpecNode): void {
    if (typeof value !== "object" || value === null || visitedValues.has(value) || visitCount > MAX_VISIT_COUNT) return;
    visitedValues.add(value);
    if ("example" in value || "examples" in value || "default" in value || "x-example" in value) {
      const node = root.wrapValue(value);
      const schema = node.get("schema").exists ? node.get("schema") : node;
      for (const example of [...listExamples(node), node.get("default").value]) visitValue(example, [schema]);
    }
    for (const member of Object.values(value)) visitSpec(member, root);
  }

  for (const root of roots) visitSpec(root.value, root);
  return tests;
}

function isEnumBranch({ value }: SpecNode, text: string): boolean {
  const schema = value as Record<string, unknown>;
  return schema.pattern === undefined && [schema.const, schema.enum].flat().includes(text);
}

function compilePattern({ value }: SpecNode): PatternTest["patterns"] {
  const pattern = getOwnProperty(value as Record<string, unknown>, "pattern");
  const source = typeof pattern === "string" && convertToPortablePattern(pattern);
  return source ? [{ schema: value as object, expression: new RegExp(source, "u") }] : [];
}

/** A pattern can backtrack exponentially, and only `node:vm` can interrupt it. A timeout counts as a mismatch. */
function runPatternTests(tests: PatternTest[]): void {
  let index = 0;
  const context = createContext({
    matchRemaining(): void {
      for (let test = tests[index]; test; test = tests[++index]) {
        const { text, patterns } = test;
        test.isMatched = patterns.some(({ expression }) => expression.test(text));
      }
    },
  });
  for (let timeoutCount = 0; index < tests.length && timeoutCount < MAX_TIMEOUT_COUNT; timeoutCount++) {
    const startIndex = index;
    try {
      MATCH_SCRIPT.runInContext(context, { timeout: MATCH_TIMEOUT_MS });
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "ERR_SCRIPT_EXECUTION_TIMEOUT") throw error;
      // A test fails only if it consumed the entire timeout alone.
      if (index === startIndex) (tests[index++] as PatternTest).isMatched = false;
    }
  }
}
