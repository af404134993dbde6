import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { SAMPLE_TOKEN, startToolshed } from "./toolshed-api.js";

const REPOSITORY_ROOT = fileURLToPath(new URL("..", import.meta.url));
const PROJECT_DIRECTORY = process.argv[2] ?? "out/toolshed";

const DEMO_CALLS = [
  [
    "Lists are paginated and return the requested fields",
    "search_items",
    { category: "garden", limit: 2, fields: ["id", "name"] },
  ],
  [
    "One call finds a record by name and fetches its details",
    "get_item",
    { item_name: "Cordless drill", include: ["repairs"], fields: ["id", "available"] },
  ],
  ["An ambiguous name returns candidates", "get_item", { item_name: "drill" }],
  ["A secret field is redacted", "get_current_user", {}],
  ["A background job is polled until it completes", "start_report", { category: "cleaning" }],
  ["Invalid arguments are rejected before a request is sent", "search_items", { category: "kitchen" }],
  ["Destructive tools are disabled without MCP_ACCESS=all", "delete_item", { item_id: "itm_7k2f" }],
];

const generateArgs = ["generate", "samples/toolshed.yaml", "-o", PROJECT_DIRECTORY];
console.log(`$ mcpgen ${generateArgs.join(" ")}`);
execFileSync(process.execPath, ["bin/mcpgen.js", ...generateArgs], { cwd: REPOSITORY_ROOT, stdio: "inherit" });

const api = await startToolshed();
const env = { TOOLSHED_BASE_URL: api.url, TOOLSHED_TOKEN: SAMPLE_TOKEN, MCP_ACCESS: "write", MCP_LOG_LEVEL: "error" };
const client = new Client({ name: "demo", version: "1.0.0" });
try {
  await client.connect(
    new StdioClientTransport({
      command: process.execPath,
      args: [`${PROJECT_DIRECTORY}/dist/server.js`],
      cwd: REPOSITORY_ROOT,
      env,
    }),
  );
  const { tools } = await client.listTools();
  console.log(`\nThe sample API is at ${api.url}. With MCP_ACCESS=write, tools/list returns ${tools.length} tools:`);
  console.log(wrapText(tools.map(({ name }) => name).join(", ")));
  console.log(
    `\nEach description states when to use the tool, and when not to. ${tools[0].name}:\n${wrapText(tools[0].description)}`,
  );
  for (const [heading, name, args] of DEMO_CALLS) {
    const { content } = await client.callTool({ name, arguments: args });
    console.log(`\n${heading}:\n> ${name} ${JSON.stringify(args)}\n${wrapText(content[0].text)}`);
  }
} finally {
  await client.close();
  api.stop();
}

function wrapText(text) {
  return text
    .match(/\S.{0,108}(?:[ ,]|$)|\S+/g)
    .map((line) => `  ${line.trimEnd()}`)
    .join("\n");
}
