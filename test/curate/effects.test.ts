import { expect, test } from "vitest";
import { getToolReport } from "../support/cli.ts";
import {
  createObjectSchema,
  createOpenApiSpec,
  createParameter,
  createResponses,
  stringSchema,
} from "../support/spec.ts";

const listResponse = createResponses({ type: "array", items: createObjectSchema({ id: stringSchema }) });
const createStatusResponse = (statusCode: number) => ({ responses: { [statusCode]: { description: "Done" } } });
const createJsonBody = (properties) => ({
  requestBody: { content: { "application/json": { schema: createObjectSchema(properties) } } },
});
const createQueryParameter = (name, schema, required = false) => ({
  parameters: [{ in: "query", name, required, schema }],
});
const createStringEnum = (...values) => ({ type: "string", enum: values });
const createArraySchema = (items) => ({ type: "array", items });
const pagingBody = createJsonBody({ limit: { type: "integer" }, offset: { type: "integer" } });
const keyResponse = createResponses(createObjectSchema({ id: stringSchema, key: stringSchema }));

/** Each case has the operation id, its OpenAPI definition and the required access level. */
const TEST_CASES: [operation: string, definition: object, access: string][] = [
  ["POST /deposits/{id}/returns", { summary: "Return a deposit" }, "write"],
  ["POST /display_boards", { summary: "display boards", description: "Allows a clerk to create a board." }, "write"],
  ["POST /quote/convert", { summary: "Convert the quote to an order" }, "write"],
  ["POST /quote/delete", {}, "all"],
  ["POST /units/convert", { summary: "Convert a length" }, "read"],
  ["POST /meters/{id}/download", { summary: "Downloads firmware to the meter", ...createStatusResponse(202) }, "write"],
  ["POST /screens/{id}/viewing", { operationId: "displayPoster", ...createStatusResponse(204) }, "write"],
  ["POST /downloads/prints/{id}", { summary: "Download a print" }, "write"],
  ["GET /permits", listResponse, "read"],
  ["POST /permits", { operationId: "permitStalls", description: "Gets permits for stalls.", ...listResponse }, "write"],
  ["POST /tariffs/batch", { summary: "Retrieves and/or updates tariffs" }, "write"],
  ["POST /scans/{id}/retrieve", { summary: "Retrieve a scan", description: "Start a transfer job." }, "write"],
  ["POST /parcels/on-find", {}, "write"],
  ["POST /parcels/lookup", { summary: "Performs a parcel search" }, "read"],
  ["POST /staff/{id}/login-link", { description: "Returns a login link for the clerk." }, "all"],
  ["POST /buckets/{id}/getUploadUrl", {}, "all"],
  ["GET /clerk/logout", { operationId: "idGetClerkLogout" }, "write"],
  ["GET /phone/otp", { summary: "Generate a mobile OTP" }, "write"],
  [
    "GET /court/importFileByNumber",
    { operationId: "importCourtFile", summary: "Find a file", description: "Import the file from the court." },
    "write",
  ],
  ["GET /hooks/execute/{id}", { operationId: "hookQuery", summary: "Executes a query string hook" }, "write"],
  ["GET /sendReminders", { description: "Returns the number sent." }, "write"],
  ["GET /denyRules", { operationId: "DenyRules_List", description: "Gets all deny rules.", ...listResponse }, "read"],
  ["GET /deploys/{id}", { operationId: "getDeploy" }, "read"],
  ["GET /stalls", { operationId: "stalls.list", description: "Performs a stall search.", ...listResponse }, "read"],
  ["GET /notices", { description: "This endpoint allows the client to retrieve notices.", ...listResponse }, "read"],
  ["GET /shelves", { summary: "Get all shelves to which a clerk can add or remove a jar", ...listResponse }, "read"],
  ["GET /reports/weekly()", { summary: "Invoke function weekly" }, "read"],

  ["GET /pods/{id}/exec", { parameters: [createParameter("path", "id"), createParameter("query", "command")] }, "all"],
  ["GET /pods/{id}/portforward", { description: "connect GET requests to portforward of Pod" }, "write"],
  [
    "GET /processes",
    { summary: "List processes", ...createQueryParameter("command", stringSchema), ...listResponse },
    "read",
  ],
  ["GET /api.php", createQueryParameter("action", createStringEnum("query", "edit", "delete")), "all"],
  [
    "GET /wiki.php",
    { summary: "Get or change pages", ...createQueryParameter("do", createStringEnum("get", "page_delete"), true) },
    "all",
  ],
  ["GET /gateway.cgi", createQueryParameter("op", createStringEnum("list", "reboot"), true), "write"],
  ["GET /stats.php", createQueryParameter("action", createStringEnum("list", "summary"), true), "read"],
  [
    "GET /audit-logs",
    { ...createQueryParameter("action", createStringEnum("read", "create", "delete")), ...listResponse },
    "read",
  ],
  [
    "GET /rules",
    { summary: "List rules", ...createQueryParameter("action", createStringEnum("allow", "deny")), ...listResponse },
    "read",
  ],
  ["GET /dimmer", createQueryParameter("turn", createStringEnum("on", "off")), "write"],
  ["GET /letters", { ...createQueryParameter("markAsRead", { type: "boolean" }), ...listResponse }, "write"],
  ["GET /relay/{id}/on", {}, "write"],
  ["GET /relay/{id}/off", { operationId: "getRelayOff" }, "write"],
  [
    "GET /valve/{state}",
    { parameters: [{ ...createParameter("path", "state"), schema: createStringEnum("open", "close") }] },
    "write",
  ],
  ["GET /mail/{id}/markRead", {}, "write"],
  ["GET /queue/pop", { summary: "Get the next message" }, "write"],
  ["GET /door/open", {}, "write"],
  ["GET /fan/on", { summary: "Fan on", description: "Returns the new state." }, "write"],
  ["GET /led", createQueryParameter("state", createStringEnum("on", "off"), true), "write"],
  ["GET /cgi", createQueryParameter("mode", createStringEnum("list", "delete"), true), "all"],
  ["GET /tickets", createQueryParameter("state", createStringEnum("open", "closed"), true), "read"],
  ["GET /next-job", { summary: "Get a job", description: "Returns the next job and removes it." }, "all"],
  ["POST /eval", createJsonBody({ code: stringSchema }), "all"],
  ["GET /alarm/disarm", { summary: "Disarm" }, "write"],
  ["GET /mail/{id}/archive", {}, "write"],
  ["GET /orders/{id}/refund", createResponses(createObjectSchema({ success: stringSchema })), "write"],
  ["GET /charges/{id}/refund", createResponses(createObjectSchema({ id: stringSchema, amount: stringSchema })), "read"],
  ["GET /albums/{id}/archive", { summary: "Download an archive of the album" }, "read"],
  ["GET /builds/{id}/log", {}, "read"],
  ["GET /volume/up", {}, "write"],
  ["GET /player/next", {}, "write"],
  ["GET /hoists/{id}/down", {}, "write"],
  ["GET /health/up", {}, "read"],
  ["GET /episodes/{id}/next", {}, "read"],
  ["GET /plotter/home", { summary: "Homes all axes" }, "write"],
  ["GET /modem/factoryReset", {}, "all"],
  [
    "GET /pods/{id}/resize",
    { operationId: "readCorePodResize", description: "read resize of the specified Pod" },
    "read",
  ],
  ["PUT /pods/{id}/resize", { description: "replace resize of the specified Pod" }, "write"],
  ["GET /firmware/update", { summary: "Check whether an update is available" }, "read"],
  ["GET /orders/{id}/cancel-reasons", {}, "read"],
  ["POST /pods/{id}/eviction", { description: "create eviction of a Pod" }, "all"],
  ["POST /deletion-requests", { summary: "Create a deletion request" }, "all"],
  ["POST /eviction-policies", { summary: "Create an eviction policy" }, "write"],
  ["POST /drives/{id}/format", { summary: "Format the drive" }, "all"],
  ["POST /hosts/{id}/reinstall", { summary: "Reinstall a host. All data will be lost" }, "all"],
  ["POST /lamps/{id}/list", { summary: "List a lamp for sale" }, "write"],
  ["POST /crates/list_contents", { summary: "Starts returning the contents of a crate" }, "read"],
  ["POST /robots/{id}/keys", { summary: "Create a robot account key" }, "all"],
  ["POST /caches/{id}/resize", { summary: "Resize a cache. No data will be lost" }, "write"],
  ["GET /issues/open", {}, "read"],
  ["GET /genres/pop", {}, "read"],
  ["GET /shop/open", { summary: "Check whether the shop is open" }, "read"],
  ["GET /gate/lock", {}, "read"],
  ["PUT /gate/lock", {}, "write"],
  ["GET /memos/{id}", { summary: "Get a memo", description: "This also marks the memo as read." }, "write"],
  ["GET /pastes/{id}", { summary: "Get a paste", description: "Returns the text. Deletes the paste." }, "all"],

  ["POST /keys/{id}/rotate", keyResponse, "all"],
  ["POST /apps/{id}/regenerateKey", {}, "all"],
  ["POST /hooks/{id}/secret/roll", createStatusResponse(204), "all"],
  ["POST /photos/{id}/rotate", { summary: "Rotate a photo" }, "write"],
  ["POST /password/reset", { summary: "Reset a password", ...createStatusResponse(204) }, "write"],
  ["POST /BatchWriteItem", { description: "The BatchWriteItem operation puts or deletes multiple items." }, "all"],
  [
    "POST /rows/bulk",
    createJsonBody({ upserts: createArraySchema(stringSchema), deletes: createArraySchema(stringSchema) }),
    "all",
  ],
  ["POST /rpc", createJsonBody({ action: createStringEnum("create", "purge") }), "all"],
  ["POST /ExecuteStatement", createJsonBody({ Statement: stringSchema }), "all"],
  ["POST /db/query", { summary: "Run a SQL query", ...createJsonBody({ query: stringSchema }) }, "all"],
  ["POST /graphql", createJsonBody({ query: stringSchema }), "all"],
  ["POST /saved-queries", { summary: "Create a saved query", ...createJsonBody({ sql: stringSchema }) }, "write"],

  ["POST /orders/filter", { summary: "Read Orders", ...listResponse }, "read"],
  ["POST /orders/paginate", { summary: "Paginate Orders", ...listResponse }, "read"],
  ["POST /orders/history", { ...pagingBody, ...listResponse }, "read"],
  ["POST /multi-search", { summary: "Multi Search", description: "Make multiple search queries." }, "read"],
  [
    "POST /table/Scan",
    {
      description: "The Scan operation returns items.",
      ...createJsonBody({ Limit: { type: "integer" } }),
      ...createResponses(createObjectSchema({ Items: createArraySchema(stringSchema) })),
    },
    "read",
  ],
  [
    "POST /names/check",
    { summary: "Check whether a name is available", ...createResponses(createObjectSchema({ free: stringSchema })) },
    "read",
  ],
  ["POST /disks/{id}/scan", { summary: "Scan a disk", ...listResponse }, "write"],
  ["POST /notifications/read", { summary: "Read notifications", ...listResponse }, "write"],
  [
    "POST /videos/{id}/view",
    { summary: "View a video", ...createResponses(createObjectSchema({ views: stringSchema })) },
    "write",
  ],
  ["POST /inbox/filter", { summary: "Create a filter", ...listResponse }, "write"],

  ["GET /open-door", {}, "write"],
  ["GET /open-orders", {}, "read"],
  ["GET /cars/{id}/wake_up", {}, "write"],
  ["GET /counters/{id}/incr", {}, "write"],
  ["GET /queues/{id}/pull", {}, "write"],
  ["GET /jobs/{id}/poll", {}, "read"],
  ["GET /mail/readAll", {}, "write"],
  ["GET /lamps/{id}", createQueryParameter("state", createStringEnum("on", "off")), "write"],
  ["GET /lamps", createQueryParameter("state", createStringEnum("on", "off")), "read"],
  ["GET /control", createQueryParameter("mode", createStringEnum("queue", "pause", "delete")), "all"],
  ["PUT /clerks/{id}/api-token/refresh", {}, "all"],
  ["POST /vaults/{id}/key-rotation", {}, "all"],
  ["POST /shifts/{id}/rotation", {}, "write"],
  ["POST /docs/_bulk", { summary: "Bulk index or delete documents" }, "all"],
  ["POST /store/raw", { summary: "Run a raw query", ...createJsonBody({ query: stringSchema }) }, "all"],
  ["POST /console", createJsonBody({ command: stringSchema }), "all"],
  ["POST /bots/{id}/commands", createJsonBody({ command: stringSchema, description: stringSchema }), "write"],
  ["POST /contacts/batch/read", createJsonBody({ ids: createArraySchema(stringSchema) }), "read"],
  ["POST /messages/batch/read", createJsonBody({ ids: createArraySchema(stringSchema) }), "write"],
  ["POST /entries/batch/read", createJsonBody({ ids: createArraySchema(stringSchema) }), "write"],
  ["POST /contacts/aggregate", createJsonBody({ group_by: stringSchema }), "read"],
  ["POST /contacts/exists", createJsonBody({ email: stringSchema }), "read"],
  ["POST /contacts/by-ids", createJsonBody({ ids: createArraySchema(stringSchema) }), "read"],
  ["POST /contacts/page", pagingBody, "read"],
  ["POST /contacts/scan", pagingBody, "read"],
  ["POST /contacts/advancedSearch", {}, "read"],
  ["POST /contacts/savedSearch", {}, "write"],
  ["POST /_msearch", {}, "read"],
];

const spec = createOpenApiSpec(
  Object.fromEntries(
    TEST_CASES.map(([id, definition]) => [
      id,
      { parameters: id.includes("{id}") ? [createParameter("path", "id")] : [], ...definition },
    ]),
  ),
);
const accessReports = await Promise.all(
  ["read", "write", "all"].map(async (access) => ({ access, ...(await getToolReport(spec, "--access", access)) })),
);

test.each(TEST_CASES)("infers the required access level of %s", (operation, _, expectedAccess) => {
  const lowestAccessReport = accessReports.find(({ tools }) =>
    tools.some(({ operations }) => operations.includes(operation)),
  );
  expect(lowestAccessReport?.access).toBe(expectedAccess);
});
