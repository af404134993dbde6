import { countTokens } from "gpt-tokenizer/encoding/o200k_base";

const UNPORTABLE_KEYWORDS = ["$ref", "anyOf", "oneOf", "allOf"];

/** Returns the tool count and token count of tools/list. `tools` is the output of `mcpgen tools --json`. */
export function measureToolListCost(tools) {
  const listedTools = tools
    .filter((tool) => tool.listed)
    .map(({ name, description, inputSchema, annotations }) => ({ name, description, inputSchema, annotations }));
  return {
    tools: listedTools.length,
    tokens: countTokens(JSON.stringify(listedTools), { disallowedSpecial: new Set() }),
  };
}

/** Whether the tool meets the name, description and schema limits of every supported client. */
export function isPortableTool({ name, description, inputSchema }) {
  const isPortableSchema = (schema) =>
    typeof schema.type === "string" &&
    UNPORTABLE_KEYWORDS.every((keyword) => !(keyword in schema)) &&
    (schema.enum ?? []).every((value) => typeof value === "string" && value !== "") &&
    (schema.type !== "array" || isPortableSchema(schema.items)) &&
    Object.values(schema.properties ?? {}).every(isPortableSchema);
  return (
    /^[a-z][a-z0-9]*(_[a-z0-9]+)+$/.test(name) &&
    description.length <= 1024 &&
    Buffer.byteLength(JSON.stringify(inputSchema)) < 4000 &&
    Object.keys(inputSchema.properties).every((key) => /^[A-Za-z_]\w{0,63}$/.test(key)) &&
    isPortableSchema(inputSchema)
  );
}

/** Returns the tool named in the "Do not use" sentence of `description`. */
export function getSiblingToolName({ description }) {
  return /Do not use .*?: use (\w+)\./.exec(description)?.[1];
}
