import { expect, test } from "vitest";
import { serveSpec } from "../support/client.ts";
import { startMockApi } from "../support/mock-api.ts";
import { createOpenApiSpec, createResponses, stringSchema } from "../support/spec.ts";

const api = await startMockApi();
const server = await serveSpec(
  createOpenApiSpec({ "GET /feed": createResponses(stringSchema, "text/event-stream") }),
  api,
  {
    MCP_TIMEOUT_SECONDS: "2",
  },
);

const STREAM_CASES = [
  [
    "text/event-stream",
    ': ping\n\nevent: tick\nid: 1\ndata: {"n":1,"password":"s3cret"}\n\ndata: plain\ndata: text\n\n',
    [{ event: "tick", id: "1", data: { n: 1 } }, { data: "plain\ntext" }],
  ],
  ["application/x-ndjson", '{"n":1,"password":"s3cret"}\r\n\n{"n":2}\n', [{ n: 1 }, { n: 2 }]],
  ["application/json-seq", '\x1e{"n":1,"password":"s3cret"}\n\x1e{"n":2}\n', [{ n: 1 }, { n: 2 }]],
  ["application/json", '{"n":1,"password":"s3cret"}\n{"n":2}\n', [{ n: 1 }, { n: 2 }]],
];

test.for(STREAM_CASES)("returns the events of a complete %s", async ([mediaType, body, expectedEvents]) => {
  api.setResponses({ headers: { "content-type": mediaType }, body });
  expect(await server.callExpectingSuccess("GET /feed")).toEqual({
    data: expectedEvents,
    hidden: [expect.stringContaining("password")],
  });
});

test.for(STREAM_CASES.slice(0, 2))(
  "returns the received events of an open %s",
  async ([mediaType, body, expectedEvents]) => {
    api.setResponses((_, response) => void response.writeHead(200, { "content-type": mediaType }).write(`${body}{"n"`));
    expect(await server.callExpectingSuccess("GET /feed")).toMatchObject({
      data: expectedEvents,
      notes: [expect.stringContaining("still open")],
    });
  },
);

test.for(STREAM_CASES)("adds a note for an interrupted %s", async ([mediaType, body, expectedEvents]) => {
  api.setResponses((_, response) => {
    response.writeHead(200, { "content-type": mediaType }).write(body, () => response.socket.end());
  });
  expect(await server.callExpectingSuccess("GET /feed")).toMatchObject({
    data: expectedEvents,
    notes: [expect.stringContaining("was interrupted")],
  });
});

test.for([
  ["application/x-ndjson", `${'{"status":"Downloading"}\n'.repeat(900)}{"error":"No space"}\n`, { error: "No space" }],
  ["text/event-stream", "data: started\n\nevent: error\ndata: No space\n\n", { event: "error", data: "No space" }],
])("fails if a %s ends with an error event", async ([mediaType, body, lastEvent]) => {
  api.setResponses({ headers: { "content-type": mediaType }, body });
  expect((await server.callExpectingError("GET /feed")).upstream.at(-1)).toEqual(lastEvent);
});
