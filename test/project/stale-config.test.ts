import { expect, test } from "vitest";
import { type MutableSpec, SPEC_MUTATIONS } from "../diff/mutations.ts";
import { createShopProject } from "../diff/shop-project.ts";
import { getStdout, getToolReport } from "../support/cli.ts";
import { startProjectServer } from "../support/client.ts";
import { startMockApi } from "../support/mock-api.ts";
import {
  createArraySchema,
  createObjectSchema,
  createOpenApiSpec,
  createParameter,
  createResponses,
  stringSchema,
} from "../support/spec.ts";

const api = await startMockApi();
const getMutation = (name: string) =>
  SPEC_MUTATIONS.find((candidate) => candidate.name === name)?.mutateSpec as (spec: MutableSpec) => void;
const listOperationIds = async (directory: string) =>
  (await getToolReport(directory)).tools.flatMap(({ operations }) => operations);

test("exclusions, fixed arguments and workflows still apply after an operation's path or ID changes", async () => {
  const shopProject = await createShopProject(`    exclude: ["DELETE /products/{product_id}", "/exports*", listCoupons]
    arguments: {product_id: {value: p1}}
workflows:
  restock: {description: Restocks., steps: [{operation: "GET /products/{product_id}/stock", with: {product_id: p2}}]}
`);
  shopProject.updateSpec(
    ...["a prefix on all paths", "a renamed path parameter", "a changed operationId"].map(getMutation),
    (spec) => {
      spec.paths["/api/v2/exports/all"] = { get: {} };
    },
  );
  await getStdout(shopProject.runGenerate());
  expect(JSON.parse(await getStdout(shopProject.runGenerate("--json")))).toMatchObject({ written: [], attention: [] });
  const server = await startProjectServer(shopProject.directory, { SHOP_BASE_URL: api.url });
  expect(
    server.tools.flatMap(({ operations }) => operations).filter((id) => /DELETE.*id}$|exports|GET.*coupons/.test(id)),
  ).toEqual([]);
  await server.callExpectingSuccess("get_product");
  await server.callExpectingSuccess("restock");
  expect(api.getRequestLines()).toEqual(["GET /api/v2/products/p1", "GET /api/v2/products/p2/stock"]);
});

test("reports a stale config entry on every run, with its line and the likely replacement", async () => {
  const shopProject = await createShopProject(
    "tools:\n  get_clock: {description: Tells the time.}\nworkflows:\n  tick: {description: Ticks., steps: [{operation: GET /clock}]}\n",
  );
  shopProject.updateSpec(getMutation("a removed operation"), (spec) =>
    Object.assign(spec.paths, { "/server/clock": { get: {} } }),
  );
  for (const _ of ["first", "second"]) {
    const output = await getStdout(shopProject.runGenerate());
    expect(output).toMatch(/mcpgen\.yaml:7: .*get_clock no longer exists\. Likely replacement: get_server_clock/);
    expect(output).toMatch(/mcpgen\.yaml:9: workflows\.tick.*Unknown operation "GET \/clock"/);
  }
  expect(shopProject.readFile("mcpgen.yaml")).toContain("Tells the time.");
});

test("a stale restriction fails generate, and is reported by diff", async () => {
  const shopProject = await createShopProject("tools:\n  list_coupons: {arguments: {note: {value: ours}}}\n");
  shopProject.updateSpec(getMutation("a removed parameter"));
  expect(await shopProject.runGenerate()).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/yaml:7: .*Fix or remove it/),
  });
  expect(await shopProject.runDiff()).toMatchObject({ misfits: [expect.stringContaining('Unknown argument "note"')] });
});

test("newOperations: wait excludes new operations until they are admitted", async () => {
  const shopProject = await createShopProject("    newOperations: wait\n");
  shopProject.updateSpec((spec) =>
    Object.assign(spec.paths, { "/products/{product_id}/margin": { get: createResponses(stringSchema) } }),
  );
  expect((await shopProject.runDiff()).changes).toEqual([
    expect.objectContaining({ severity: "safe", summary: expect.stringContaining("admitted") }),
  ]);
  for (const _ of ["first", "second"]) await getStdout(shopProject.runGenerate());
  expect((await listOperationIds(shopProject.directory)).join()).not.toContain("margin");
  await getStdout(shopProject.runGenerate("--admit", "*/margin"));
  await getStdout(shopProject.runGenerate());
  expect((await listOperationIds(shopProject.directory)).join()).toContain("margin");
});

test("a renamed tool remains callable through an alias", async () => {
  const shopProject = await createShopProject();
  const renameTool = (extraYaml: string) =>
    shopProject.writeFiles({
      "mcpgen.yaml": `${shopProject.readFile("mcpgen.yaml").split("tools:")[0]}tools:\n  get_clock: {name: get_time${extraYaml}}\n`,
    });
  renameTool("");
  expect((await shopProject.runDiff()).changes[0]).toMatchObject({ tool: "get_clock", severity: "breaking" });
  renameTool(", aliases: [get_clock]");
  expect((await shopProject.runDiff()).status).toBe(0);
  await getStdout(shopProject.runGenerate());
  const server = await startProjectServer(shopProject.directory, { SHOP_BASE_URL: api.url });
  await server.callExpectingSuccess("get_clock");
  expect([api.getRequestLines(), server.tools.some(({ name }) => name === "get_clock")]).toEqual([
    ["GET /clock"],
    false,
  ]);
});

test("does not reuse a removed tool's name without --recurate", async () => {
  const shopProject = await createShopProject();
  const findToolName = async (id: string) =>
    (await getToolReport(shopProject.directory)).tools.find(({ operations }) => operations[0] === id)?.name;
  shopProject.updateSpec(getMutation("a removed operation"));
  await getStdout(shopProject.runGenerate());
  shopProject.updateSpec((spec) => Object.assign(spec.paths, { "/v3/clock": { get: {} } }));
  await getStdout(shopProject.runGenerate());
  expect(await findToolName("GET /v3/clock")).toBe("get_clock_v3");
  await getStdout(shopProject.runGenerate("--recurate"));
  expect(await findToolName("GET /v3/clock")).toBe("get_clock");
});

test("reports custom code that calls a removed or changed operation", async () => {
  const code =
    'export const run = (api) => {\n  api.call("shop", "GET /recipes/{slug}", {});\n  api.call("shop", "POST /coupons", {});\n};\n';
  const shopProject = await createShopProject("", { "src/custom/extra.ts": code });
  shopProject.updateSpec(getMutation("a required field"), (spec) => {
    spec.paths["/recipes/{name}"] = spec.paths["/recipes/{slug}"];
    delete spec.paths["/recipes/{slug}"];
  });
  const output = await getStdout(shopProject.runGenerate());
  expect(output).toMatch(/extra\.ts:2: .*Likely replacement: GET \/recipes\/\{name\}/);
  expect(output).toMatch(/extra\.ts:3: .*Newly required arguments: code/);
});

const createRenameMutation = (oldName: string, newName: string) => (spec: MutableSpec) =>
  Object.assign(spec, JSON.parse(JSON.stringify(spec).replaceAll(`"${oldName}"`, `"${newName}"`)));

test.each([
  ["    arguments: {note: {value: ours}}\n", createRenameMutation("note", "remark"), /note/, ["note", "remark"]],
  [
    "    hide: [worth]\n",
    createRenameMutation("worth", "value"),
    /hidden field worth was removed, and its new sibling value/,
    ["[worth]", "[worth, value]"],
  ],
  [
    '    exclude: ["GET /clock"]\n',
    createRenameMutation("/clock", "/server/clock"),
    /its likely replacement GET \/server\/clock/,
    ['"]', '", "GET /server/clock"]'],
  ],
])(
  "fails if a restricted target reappears under another name: %s",
  async (configText, mutateSpec, expectedMessage, [oldText, newText]) => {
    const shopProject = await createShopProject(configText);
    const lockText = shopProject.readFile("mcpgen.lock");
    shopProject.updateSpec(mutateSpec);
    // An unrelated config edit must not suppress the error.
    const editedConfig = `${shopProject.readFile("mcpgen.yaml")}tools:\n  get_product: {description: Shows one product.}\n`;
    shopProject.writeFiles({ "mcpgen.yaml": editedConfig });
    expect(await shopProject.runGenerate()).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(expectedMessage),
    });
    expect(shopProject.readFile("mcpgen.lock")).toBe(lockText);
    shopProject.writeFiles({ "mcpgen.yaml": editedConfig.replace(configText, configText.replace(oldText, newText)) });
    await getStdout(shopProject.runGenerate());
  },
);

test("--force ignores a stale restriction", async () => {
  const shopProject = await createShopProject("    hide: [worth]\n");
  shopProject.updateSpec(createRenameMutation("worth", "value"));
  expect(await getStdout(shopProject.runGenerate("--force"))).toContain("hidden field worth was removed");
  expect(await getStdout(shopProject.runGenerate())).toContain("up to date");
});

test("fails if the source no longer accepts a fixed value", async () => {
  const shopProject = await createShopProject("tools:\n  list_coupons: {arguments: {size: {value: l}}}\n");
  shopProject.updateSpec(createRenameMutation("l", "xl"));
  expect(await shopProject.runGenerate()).toMatchObject({ status: 2, stderr: expect.stringMatching(/yaml:7: .*size/) });
});

test("applies a fixed argument in a lookup and in a workflow", async () => {
  const lampSchema = createObjectSchema({ id: stringSchema, name: stringSchema });
  const spec = createOpenApiSpec({
    "GET /lamps": {
      parameters: [createParameter("query", "q"), createParameter("query", "tenant")],
      ...createResponses(createArraySchema(lampSchema)),
    },
    "GET /lamps/{id}": { parameters: [createParameter("path", "id")], ...createResponses(lampSchema) },
  });
  const { directory } = await createShopProject(
    "    arguments: {tenant: {value: ours}}\nworkflows:\n  survey: {description: Surveys., steps: [{operation: GET /lamps}]}\n",
    { "shop.json": spec },
  );
  const lampApi = await startMockApi();
  const server = await startProjectServer(directory, { SHOP_BASE_URL: lampApi.url });
  await server.callTool("get_lamp", { lamp_name: "Desk" });
  await server.callTool("survey");
  expect(lampApi.getRequestLines()).toEqual(["GET /lamps?q=Desk&tenant=ours", "GET /lamps?tenant=ours"]);
});
