import { expect, test } from "vitest";
import { inferEffect } from "../../src/curate/analysis/effect.ts";
import { analyzeCatalog } from "../../src/curate/analysis/index.ts";
import { getVerbKind } from "../../src/language/verbs.ts";
import { parseOpenApi } from "../../src/sources/openapi/index.ts";
import { resolveSpecFile } from "../support/files.ts";
import {
  createObjectSchema,
  createOpenApiSpec,
  createParameter,
  createRequestBody,
  createResponses,
  stringSchema,
} from "../support/spec.ts";

const createRecordSchema = (names) => createObjectSchema(Object.fromEntries(names.map((name) => [name, stringSchema])));
const acceptFields = (...names) => createRequestBody(createRecordSchema(names));
const returnFields = (...names) => createResponses(createRecordSchema(names));

test.each([
  ["describe", "read"],
  ["export", "neutral"],
  ["approve", "change"],
  ["unpin", "change"],
  ["purge", "destroy"],
  ["reason", undefined],
])("getVerbKind(%j) is %s", (verb, expectedKind) => {
  expect(getVerbKind(verb)).toBe(expectedKind);
});

/** Each row has the operation, its definition, the expected effect, and any other operations of the spec. */
test.each([
  ["GET /doors/{id}", {}, "read"],
  ["GET /doors/{id}/open", {}, "write"],
  ["GET /session/logout", {}, "write"],
  ["GET /volume/up", {}, "write"],
  ["GET /queue/pop", {}, "write"],
  ["GET /letters/next", { summary: "Gets the next letter and deletes it" }, "destructive"],
  ["GET /letters", { parameters: [createParameter("query", "mark_as_read", { type: "boolean" })] }, "write"],
  ["POST /parcels/search", {}, "read"],
  ["POST /parcels/find", { summary: "Finds or creates a parcel" }, "write"],
  ["POST /searches/saved", { summary: "Saved search" }, "write"],
  ["POST /units/convert", acceptFields("length"), "read"],
  ["POST /units/convert", acceptFields("draft_oid"), "write"],
  ["POST /orders/{id}/cancel", {}, "write"],
  ["POST /subscriptions/{id}/cancel", {}, "destructive"],
  ["POST /orders/{id}/archive", { description: "This cannot be undone." }, "destructive"],
  ["POST /counters/{id}/reset", {}, "write"],
  ["POST /routers/{id}/reset", { summary: "Reset to factory settings" }, "destructive"],
  ["POST /erasure-requests", {}, "destructive"],
  ["POST /members/{id}/ban", {}, "destructive"],
  ["POST /sql", acceptFields("statement"), "destructive"],
  ["DELETE /orders/{id}/labels/{name}", {}, "write", { "POST /orders/{id}/labels": { summary: "Add a label" } }],
  ["DELETE /shops/{id}/members/{name}", {}, "destructive", { "PUT /shops/{id}/members/{name}": {} }],
  ["POST /login", returnFields("access_token"), "credential"],
  ["POST /tokens", returnFields("id", "sha256"), "credential"],
  ["GET /clusters/{id}/credentials", {}, "credential"],
  ["POST /keys/{id}/rotate", returnFields("id"), "destructive"],
])("inferEffect: %s with %j is %s", async (operationId, definition, expectedEffect, otherOperations = {}) => {
  const spec = createOpenApiSpec({ [operationId]: definition, ...otherOperations });
  const { catalog } = await parseOpenApi({ spec: resolveSpecFile(spec) });
  const action = analyzeCatalog(catalog, () => ({})).actions.find(({ operation }) => operation.id === operationId);
  expect(inferEffect(action, catalog.definitions)).toBe(expectedEffect);
});
