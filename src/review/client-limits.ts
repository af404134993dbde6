import { isObject } from "../json/values.js";

export interface ClientViolation {
  client: "Anthropic" | "OpenAI" | "VS Code" | "Gemini";
  reason: string;
}

type SchemaNode = Record<string, unknown>;

/** Returns the constructs in `inputSchema` that would make a client reject its entire request. */
export function findClientViolations(inputSchema: object): ClientViolation[] {
  const root = inputSchema as SchemaNode;
  const violations: ClientViolation[] = [];
  const addViolation = (reason: string, ...clients: ClientViolation["client"][]): void => {
    violations.push(...clients.map((client) => ({ client, reason })));
  };
  if (root.type !== "object" || ["oneOf", "anyOf", "allOf"].some((keyword) => keyword in root))
    addViolation("inputSchema must have type object and no top-level oneOf, anyOf or allOf", "Anthropic", "OpenAI");
  for (const name of Object.keys(isObject(root.properties) ? root.properties : {})) {
    if (!/^[\w.-]{1,64}$/.test(name)) addViolation(`"${name}" is not a valid argument name`, "Anthropic");
    else if (!/^[A-Za-z_]\w*$/.test(name)) addViolation(`"${name}" is not a valid argument name`, "Gemini");
  }
  for (const [path, node] of listSchemaNodes(root).slice(1)) {
    if (node.type === "array" && node.items === undefined)
      addViolation(`the array ${path} has no items schema`, "OpenAI", "VS Code");
    if ("$ref" in node) addViolation(`${path} is a $ref`, "Gemini");
    else if (typeof node.type !== "string" && !node.anyOf) addViolation(`${path} must have exactly one type`, "Gemini");
    if (Array.isArray(node.enum) && node.enum.some((value) => typeof value !== "string" || value === ""))
      addViolation(`the enum of ${path} must contain only non-empty strings`, "Gemini");
  }
  return violations;
}

/** Returns `node` and all nested schemas, each with its path. */
export function listSchemaNodes(node: unknown, path = ""): [path: string, node: SchemaNode][] {
  if (!isObject(node)) return [];
  const fields = Object.entries(isObject(node.properties) ? node.properties : {});
  return [
    [path, node],
    ...fields.flatMap(([name, field]) => listSchemaNodes(field, path ? `${path}.${name}` : name)),
    ...listSchemaNodes(node.items, `${path}[]`),
    ...[node.anyOf, node.oneOf, node.allOf].flat().flatMap((option) => listSchemaNodes(option, path)),
  ];
}
