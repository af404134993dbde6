import { expect, test } from "vitest";
import { getToolReport } from "../support/cli.ts";
import { SAMPLE_SPEC_PATH } from "../support/paths.ts";
import {
  createArraySchema,
  createObjectSchema,
  createOpenApiSpec,
  createParameter,
  createResponses,
  integerSchema,
  stringSchema,
} from "../support/spec.ts";
import { shopSpec } from "./shop-spec.ts";

const TEST_CASES: [summary: string, description: string, expectedText: string][] = [
  [
    "Wash a car",
    "<p>Washes a car &amp; dries it.</p><p>See <a href='https://example.com'>the guide</a>.</p>",
    "Washes a car & dries it.",
  ],
  ["Park a van", "Parks a van in the [nearest bay](https://example.com/bays).", "Parks a van in the nearest bay."],
  ["Fuel a Bus", "To fuel a bus at a depot, send a POST request to `/buses`.", "Fuel a bus at a depot."],
  ["Send a taxi to a rank", "It is yellow. The driver is notified by text.", "The driver is notified by text."],
  ["Start a tram\u202e on\u200b its line", "", "Start a tram on its line."],
];
const operations = TEST_CASES.map(([summary, description], index) => [
  `POST /${["cars", "vans", "buses", "taxis", "trams"][index]}`,
  { summary, description },
]);
const { tools: describedTools } = await getToolReport(
  createOpenApiSpec(Object.fromEntries(operations)),
  "--access",
  "all",
);

test.each(TEST_CASES.map((testCase, index) => [...testCase, index] as const))(
  "generates a plain-text description for %s",
  (_summary, _description, expectedText, index) => {
    const tool = describedTools.find((candidate) => candidate.operations[0] === operations[index]?.[0]);
    expect(tool?.description).toContain(expectedText);
    expect(tool?.description).not.toMatch(/[<>[\]`]|https:|send a POST|guide/);
  },
);

test("an argument description keeps the supported values and omits text that repeats the name", async () => {
  const sortDescription = `How to sort. ${"The order is stable between calls. ".repeat(8)}Supported values are "age" and "size".`;
  const parameters = [
    createParameter("query", "sort", stringSchema, { description: sortDescription }),
    createParameter("query", "color", stringSchema, { description: "The color." }),
  ];
  const { tools } = await getToolReport(
    createOpenApiSpec({
      "GET /cars": { parameters, ...createResponses(createArraySchema(createObjectSchema({ id: integerSchema }))) },
    }),
  );
  expect(tools[0]?.inputSchema.properties).toMatchObject({
    sort: { description: 'How to sort. Supported values are "age" and "size".' },
    color: expect.not.objectContaining({ description: expect.anything() }),
  });
});

test.each(["read", "write", "all"])(
  "with %s access, every description has guidance that references only available tools",
  async (access) => {
    const { tools } = await getToolReport(shopSpec, "--access", access);
    for (const { description, inputSchema } of tools) {
      expect(description).toMatch(/Do not use \w/);
      const toolReferences = `${description} ${JSON.stringify(inputSchema)}`.matchAll(
        /(?:: use|[Ff]rom) ([a-z]+_\w+)\./g,
      );
      expect(tools.map(({ name }) => name)).toEqual(
        expect.arrayContaining([...toolReferences].map(([, name]) => name)),
      );
    }
  },
);

test("the sample spec's tools match the snapshot", async () => {
  const { tools } = await getToolReport(SAMPLE_SPEC_PATH, "--access", "all");
  await expect(`${JSON.stringify(tools, null, 2)}\n`).toMatchFileSnapshot("__snapshots__/toolshed.json");
});

test("lists the record's id field first, and ranks OPTIONS tools last without referencing them", async () => {
  const fields = "name description status createdTime updatedTime color size city crateId".split(" ");
  const crateSchema = createObjectSchema(Object.fromEntries(fields.map((name) => [name, stringSchema])));
  const parameters = [createParameter("path", "crateId")];
  const { tools } = await getToolReport(
    createOpenApiSpec({
      "OPTIONS /crates": {},
      "GET /crates": createResponses(createArraySchema(crateSchema)),
      "OPTIONS /crates/{crateId}": { parameters },
      "GET /crates/{crateId}": { parameters, ...createResponses(crateSchema) },
    }),
  );
  expect(tools.map(({ name }) => name).slice(0, 2)).toEqual(["list_crates", "get_crate"]);
  expect(
    tools
      .map(({ name }) => name)
      .slice(2)
      .sort(),
  ).toEqual(["get_crate_http_options", "get_crates_http_options"]);
  expect(tools[0].description).toContain("with crateId, name");
  expect(tools.map(({ description }) => description).join()).not.toMatch(/use \w+_options/);
});

test("ranks a duplicate route last, and removes the method name from the description", async () => {
  const createOperation = (operationId: string) => ({
    operationId,
    summary: "GetFleetInfo returns the size of the fleet.",
  });
  const { tools } = await getToolReport(
    createOpenApiSpec({
      "GET /api/v1/fleet-info": createOperation("GetFleetInfo2"),
      "GET /fleet-info": createOperation("GetFleetInfo"),
      "GET /harbours/{id}/tide": { parameters: [createParameter("path", "id")] },
    }),
  );
  expect(tools.at(-1)?.operations).toEqual(["GET /api/v1/fleet-info"]);
  expect(tools.find(({ operations }) => operations[0] === "GET /fleet-info")).toMatchObject({
    name: "get_fleet_info",
    description: expect.stringMatching(/^Returns the size of the fleet\. Do not use (?!.*use get_fleet)/),
  });
});
