import RandExp from "randexp";

const VALIDATION_ERROR_PATTERN =
  /(?:^Invalid arguments: |; )([^\s;]+)(?: or \S+)* (violates|is|must|has|applies) (.*?)(?=; \S+(?: or \S+)* (?:violates|is|must|has|applies) |; and \d+ more|\.$)/gs;
const CONFIG_HINT_PATTERN = / If the API accepts this, .*/s;
const FORMAT_SAMPLES = [
  [/RFC 3339|8601/, "2030-01-02T03:04:05Z"],
  [/YYYY-MM-DD/i, "2030-01-02"],
  [/base ?64/i, "YWJj"],
];

/** Generates a value from the keywords and description of a portable `schema`. */
export function generateValue(schema = {}, shouldFillOptional = false) {
  const { type, description = "", properties = {}, required: requiredNames = [] } = schema;
  const firstAllowedValue = /One of ("(?:[^"\\]|\\.)*"|-?[\d.]*\d|true|false)[,. ]/.exec(description)?.[1];
  if (schema.enum) return schema.enum[0];
  if (firstAllowedValue && type !== "array" && type !== "object") return JSON.parse(firstAllowedValue);
  if (type === "boolean") return true;
  if (type === "array") return [generateValue(schema.items, shouldFillOptional)];
  if (type === "integer" || type === "number") return Math.min(schema.maximum ?? 1e9, Math.max(schema.minimum ?? 1, 1));
  if (type !== "object") return FORMAT_SAMPLES.find(([pattern]) => pattern.test(description))?.[1] ?? "abc123";
  if (properties.base64 && properties.media_type) return { text: "abc123" };
  const selectedProperties = Object.entries(properties).filter(
    ([name]) => shouldFillOptional || requiredNames.includes(name),
  );
  return Object.fromEntries(
    selectedProperties.map(([name, field]) => [name, generateValue(field, shouldFillOptional)]),
  );
}

/** Corrects tool arguments based on the server's validation errors, as a model would. */
export class ArgumentFixer {
  #bounds = new Map();
  #seed = 1;

  constructor(args) {
    this.args = args;
  }

  /** Returns whether the arguments changed. */
  fixArguments({ error = "", expected: expectedSchemas = {} }) {
    const originalJson = JSON.stringify(this.args);
    for (const [, name, verb, detail] of error.replace(CONFIG_HINT_PATTERN, "").matchAll(VALIDATION_ERROR_PATTERN)) {
      const keys = name in this.args ? [name] : name.split(".");
      const parentObject = keys.slice(0, -1).reduce((node, key) => node?.[key], this.args);
      if (typeof parentObject !== "object" || parentObject === null) continue;
      const key = keys.at(-1);
      if (verb === "violates")
        parentObject[key] = this.#satisfyConstraint(name, parentObject[key], detail, expectedSchemas[name]);
      else if (verb === "applies" || detail === "not a known field") delete parentObject[key];
      else parentObject[key] = generateValue(expectedSchemas[name], detail !== "required");
    }
    return JSON.stringify(this.args) !== originalJson;
  }

  #satisfyConstraint(name, value, detail, schema) {
    const [, keyword, text] = /^(\w+) (.*)$/s.exec(detail) ?? [];
    const bounds = { ...this.#bounds.get(name), [keyword]: keyword === "pattern" ? text : Number(text) };
    this.#bounds.set(name, bounds);
    const bound = bounds[keyword];
    if (/^(pattern|m..Length)$/.test(keyword)) return this.#generateString(bounds);
    if (keyword === "minItems") return Array.from({ length: bound }, () => structuredClone(value[0]));
    if (keyword === "maxItems") return value.slice(0, bound);
    if (keyword === "maxProperties") return Object.fromEntries(Object.entries(value).slice(0, bound));
    if (keyword === "minProperties") return schema?.properties ? generateValue(schema, true) : { abc: "abc123" };
    return keyword === "exclusiveMinimum" ? bound + 1 : keyword === "exclusiveMaximum" ? bound - 1 : bound;
  }

  #generateString({ pattern, minLength = 1, maxLength = Infinity }) {
    const length = Math.min(Math.max(minLength, 6), maxLength);
    if (!pattern) return "abc123".padEnd(length, "x").slice(0, length);
    try {
      const [regex, generator] = [new RegExp(pattern, "u"), new RandExp(pattern.replace(/\\p\{\w+\}/g, "a"))];
      generator.randInt = (min, max) => {
        this.#seed = (this.#seed * 48271) % 2147483647;
        return min + (this.#seed % (max - min + 1));
      };
      const candidates = Array.from({ length: 40 }, (_, attempt) => {
        generator.max = 1 + ((attempt * length) >> 3);
        return generator.gen();
      });
      const validCandidates = candidates.filter(
        (candidate) => candidate.length >= minLength && candidate.length <= maxLength && regex.test(candidate),
      );
      return validCandidates.find((candidate) => /^[\w:/@=-][\w:/@.=-]*$/.test(candidate)) ?? validCandidates[0] ?? "";
    } catch {
      return "";
    }
  }
}
