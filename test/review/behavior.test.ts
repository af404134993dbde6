import { readFileSync } from "node:fs";
import path from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { planGeneration } from "../../src/app/generate/plan-generation.ts";
import { getBehavior } from "../../src/review/summaries.ts";
import type { ServerSnapshot } from "../../src/snapshot/types.ts";
import { getStdout, runMcpgen } from "../support/cli.ts";
import { createTempDirectory, resolveSpecFile, writeFiles } from "../support/files.ts";
import { SAMPLE_SCHEMA_PATH } from "../support/paths.ts";
import {
  createObjectSchema,
  createParameter,
  createRequestBody,
  createResponses,
  createSchemaRef,
  integerSchema,
  stringSchema,
} from "../support/spec.ts";
import { createLibrarySpec } from "./library-project.ts";

type ToolRecords = ServerSnapshot["tools"];

function listChangedTools(oldRecords: ToolRecords, newRecords: ToolRecords): string[] {
  return Object.keys(newRecords)
    .filter((key) => oldRecords[key]?.fingerprint !== newRecords[key]?.fingerprint)
    .sort();
}

describe("API tools", () => {
  function createSpec() {
    const spec = createLibrarySpec();
    spec.paths["/books"].get.parameters.push(createParameter("query", "page", integerSchema));
    spec.paths["/rooms/{room_id}"] = {
      get: {
        summary: "Get a room",
        tags: ["rooms"],
        parameters: [createParameter("path", "room_id")],
        ...createResponses(createSchemaRef("Room")),
      },
    };
    return spec;
  }
  /** Plans the generation without writing or compiling files. */
  async function getApiRecords({ source = {}, ...otherConfig }, spec = createSpec()): Promise<ToolRecords> {
    const config = { ...otherConfig, sources: { library: { spec: "library.json", ...source } } };
    const projectDirectory = createTempDirectory({ "library.json": spec, "mcpgen.yaml": config });
    return (await planGeneration({ specs: [], options: {}, directory: projectDirectory })).snapshot.tools;
  }
  const ALL_TOOLS = ["create_book", "delete_book", "get_book", "get_room", "list_books", "list_rooms"];
  const team = { keys: { desk: { claims: { branch: "north" } } } };
  const paging = { style: "page", position: "page" };
  const envelope = { field: "state", success: ["done"] };
  let defaultRecords: ToolRecords;

  beforeAll(async () => {
    defaultRecords = await getApiRecords({});
  });

  test("have no behavior entries with default settings", () => {
    expect(Object.keys(defaultRecords).sort()).toEqual(ALL_TOOLS);
    for (const { entries } of Object.values(defaultRecords))
      expect(getBehavior(entries)).toEqual({ tables: {}, settings: {} });
  });

  test.each([
    [{ source: { headers: { "X-Sudo": "admin" } } }, ALL_TOOLS, { headers: "x-sudo: admin" }],
    [{ source: { headers: { Authorization: "token abc123" } } }, ALL_TOOLS, { headers: "authorization: [credential]" }],
    [{ source: { show: ["token"] } }, ALL_TOOLS, { show: "token" }],
    [{ tools: { get_room: { show: ["token"] } } }, ["get_room"], { show: "token" }],
    [{ tools: { create_book: { confirm: true } } }, ["create_book"], { confirm: "Runs only if the user agrees." }],
    [{ tools: { delete_book: { confirm: false } } }, ["delete_book"], { confirm: "Runs without asking the user." }],
    [
      { team, source: { caller: { headers: { "X-Branch": "branch" } } } },
      ALL_TOOLS,
      { caller: "headers: {X-Branch: branch}" },
    ],
    [
      { source: { operations: { "get /rooms/{room_id}": { envelope } } } },
      ["get_room"],
      { "envelope of GET /rooms/{room_id}": 'Succeeds if state is "done". Returns the whole body.' },
    ],
    [
      { source: { operations: { "GET /books": { validation: "lenient" } } } },
      ["list_books"],
      { "validation of GET /books": "Lenient: only the API validates genre, page." },
    ],
    [
      { source: { operations: { "GET /books": { paging: { ...paging, first: 0 } } } } },
      ["list_books"],
      { "paging of GET /books": "first: 0, position: page, style: page" },
    ],
  ])("change fingerprint with the setting %j", async (config, expectedTools, expectedSettings) => {
    const records = await getApiRecords(config);
    expect(listChangedTools(defaultRecords, records)).toEqual(expectedTools);
    expect(getBehavior(records[expectedTools[0]].entries).settings).toEqual(expectedSettings);
  });

  test.each([
    { source: { baseUrl: "https://staging.example" } },
    { source: { access: "read" } },
    { tools: { get_book: { confirm: false } } },
  ])("keep their fingerprint with the setting %j", async (config) => {
    expect(listChangedTools(defaultRecords, await getApiRecords(config))).toEqual([]);
  });

  test("snapshot the read step of a merging update", async () => {
    const spec = createSpec();
    const { parameters } = spec.paths["/books/{book_id}"].get;
    spec.paths["/books/{book_id}"].put = {
      summary: "Update a book",
      parameters,
      ...createRequestBody(createSchemaRef("Book")),
    };
    const { update_book: mergingRecord } = await getApiRecords({}, spec);
    expect(mergingRecord.entries["operation PUT /books/{book_id}"]).toContain(
      "First reads the record with GET /books/{book_id} {book_id: book_id}, and sends back the stored value of each field that is not given",
    );
    expect(mergingRecord.endpoints.map(({ id }) => id)).toEqual(["GET /books/{book_id}", "PUT /books/{book_id}"]);
    expect(getBehavior(mergingRecord.entries).settings).toEqual({
      destructiveHint: "Clients are told that it may overwrite data.",
    });
    const { update_book: partialRecord } = await getApiRecords({ source: { update: "partial" } }, spec);
    expect(partialRecord.entries["operation PUT /books/{book_id}"]).not.toContain("First reads");
  });

  test("snapshot the success criteria of an Arazzo step", async () => {
    const spec = createSpec();
    spec.paths["/rooms"].get.operationId = "listRooms";
    const step = { stepId: "list", operationId: "listRooms", successCriteria: [{ condition: "$statusCode == 201" }] };
    const arazzo = {
      arazzo: "1.0.1",
      info: { title: "Rooms", version: "1" },
      sourceDescriptions: [{ name: "library", url: "library.json", type: "openapi" }],
      workflows: [{ workflowId: "surveyRooms", summary: "Survey the rooms.", steps: [step] }],
    };
    const records = await getApiRecords({ source: { arazzo: [resolveSpecFile(arazzo)] } }, spec);
    expect(records.survey_rooms.entries["operation GET /rooms"]).toContain("Stops unless $statusCode == 201.");
  });

  test("change fingerprint when an argument location or the body media type changes", async () => {
    const spec = createSpec();
    spec.paths["/books"].get.parameters[0].in = "header";
    const { content } = createRequestBody(createObjectSchema({ title: stringSchema })).requestBody;
    spec.paths["/books"].post.requestBody.content = {
      "application/x-www-form-urlencoded": content["application/json"],
    };
    const records = await getApiRecords({}, spec);
    expect(listChangedTools(defaultRecords, records)).toEqual(["create_book", "list_books"]);
    expect(records.list_books.entries["setting request format of GET /books"]).toBe("Sends genre in the header.");
    expect(records.create_book.entries["setting request format of POST /books"]).toBe(
      "Sends the body as application/x-www-form-urlencoded.",
    );
  });
});

describe("database tools", () => {
  const BAKERY_SQL = readFileSync(SAMPLE_SCHEMA_PATH, "utf8");
  const directory = createTempDirectory();
  async function getBakeryRecords(
    { source = {}, ...config },
    script = BAKERY_SQL,
    projectDirectory = createTempDirectory(),
  ): Promise<ToolRecords> {
    writeFiles(projectDirectory, {
      "bakery.sql": script,
      "mcpgen.yaml": { ...config, sources: { bakery: { spec: "bakery.sql", ...source } } },
    });
    await getStdout(runMcpgen(["generate", projectDirectory]));
    return JSON.parse(readFileSync(path.join(projectDirectory, "sources/snapshot.json"), "utf8")).tools;
  }
  const CUSTOMERS_ACCESS = "Reads and can return city, email, id, is_active, name, route_id.";
  const ORDERS_ACCESS = "Reads and can return customer_id, deliver_on, id, note, status.";
  let defaultRecords: ToolRecords;

  beforeAll(async () => {
    defaultRecords = await getBakeryRecords({}, BAKERY_SQL, directory);
  });

  test.each([
    [
      "create_order",
      {
        customers: CUSTOMERS_ACCESS,
        orders: `${ORDERS_ACCESS} Inserts customer_id, deliver_on, note, status.`,
        order_lines:
          "Reads and can return order_id, price_cents, product_id, quantity, total_cents. Inserts order_id, price_cents, product_id, quantity.",
      },
    ],
    [
      "update_product",
      {
        products:
          "Reads and can return category, description, id, name, price_cents. Updates category, description, name, price_cents.",
        product_allergens:
          "Reads and can return allergen_id, product_id. Inserts allergen_id, product_id. Deletes rows.",
      },
    ],
    [
      "search_baking_plans",
      {
        baking_plan: "Reads and can return deliver_on, pieces, product.",
        order_lines: "Reads what the view baking_plan selects.",
        orders: "Reads what the view baking_plan selects.",
        products: "Reads what the view baking_plan selects.",
      },
    ],
    ["count_customers", { customers: CUSTOMERS_ACCESS }],
    ["delete_order", { orders: `${ORDERS_ACCESS} Deletes rows.`, order_lines: "Reads order_id." }],
  ])("%s lists the tables and columns that it uses", (tool, expected) => {
    expect(getBehavior(defaultRecords[tool].entries).tables).toEqual(expected);
  });

  test("query_database lists every table", () => {
    const { tables } = getBehavior(defaultRecords.query_database.entries);
    const tableNames = [...BAKERY_SQL.matchAll(/^CREATE (?:TABLE|VIEW) (\w+)/gm)].map(([, name]) => name);
    expect(Object.keys(tables).sort()).toEqual(["*", ...tableNames].sort());
    expect(tables.customers).toBe(CUSTOMERS_ACCESS);
  });

  test("a new column changes the fingerprints of exactly the tools that can return it", async () => {
    const records = await getBakeryRecords({}, `${BAKERY_SQL}\nALTER TABLE routes ADD COLUMN driver_phone TEXT;`);
    expect(listChangedTools(defaultRecords, records)).toEqual([
      "count_routes",
      "create_customer",
      "create_route",
      "delete_route",
      "describe_tables",
      "get_customer",
      "get_route",
      "query_database",
      "search_customers",
      "search_routes",
      "update_route",
    ]);
  });

  test("a table entry includes the soft-delete column and the columns listed in show", async () => {
    const script = `${BAKERY_SQL}\nALTER TABLE orders ADD COLUMN deleted_at DATETIME;`;
    const records = await getBakeryRecords({ source: { show: ["orders.note"] } }, script);
    for (const tool of ["count_orders", "query_database"])
      expect(records[tool].entries["table orders"]).toMatch(
        / Redacts no secret in note\. deleted_at marks deleted rows\.$/,
      );
    expect(listChangedTools(defaultRecords, records)).not.toContain("search_routes");
  });

  test("hiding an argument removes its table from the snapshot", async () => {
    const records = await getBakeryRecords({ tools: { create_order: { arguments: { lines: { hide: true } } } } });
    expect(Object.keys(getBehavior(records.create_order.entries).tables).sort()).toEqual(["customers", "orders"]);
  });

  test("the terminal review and the JSON report show the tables", async () => {
    const { stdout } = await runMcpgen(["review", directory, "--show", "delete_order"]);
    expect(stdout).toContain(`Tables\n  orders: ${ORDERS_ACCESS} Deletes rows.\n  order_lines: Reads order_id.\n`);
    const { tools } = JSON.parse((await runMcpgen(["review", directory, "--json"])).stdout);
    expect(tools.find(({ name }) => name === "count_customers").tables).toEqual({ customers: CUSTOMERS_ACCESS });
  });
});
