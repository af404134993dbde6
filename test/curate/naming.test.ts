import { expect, test } from "vitest";
import { getToolReport } from "../support/cli.ts";
import {
  createObjectSchema,
  createOpenApiSpec,
  createParameter,
  createRequestBody,
  createResponses,
  stringSchema,
} from "../support/spec.ts";

const tokenResponse = createResponses(createObjectSchema({ access_token: stringSchema }));

/** Each case has the operation id, its OpenAPI definition, the tool name and the required access level. */
const TEST_CASES: [operation: string, definition: object, name: string, access: string][] = [
  ["GET /invoices", {}, "list_invoices", "read"],
  ["POST /invoices", {}, "create_invoice", "write"],
  ["GET /invoices/{id}", {}, "get_invoice", "read"],
  ["PATCH /invoices/{id}", {}, "update_invoice", "write"],
  ["PUT /invoices/{id}", {}, "replace_invoice", "write"],
  ["DELETE /invoices/{id}", {}, "delete_invoice", "all"],
  ["POST /invoices/{id}/refund", {}, "refund_invoice", "write"],
  ["POST /invoices/{id}:finalize", {}, "finalize_invoice", "write"],
  ["POST /cars/{id}/wash", { summary: "Wash a car" }, "wash_car", "write"],
  [
    "POST /quotes/compare",
    { summary: "Update quotes and compare them", operationId: "updateQuotes" },
    "compare_quotes",
    "write",
  ],
  ["GET /trips/{id}/stop", { summary: "List the stops of a trip" }, "get_trip_stop", "read"],
  ["GET /pumps/{id}/stop", {}, "stop_pump", "write"],
  ["POST /goods/batch", { summary: "Retrieves, inserts, and deletes several goods" }, "run_good_batch", "all"],
  ["POST /stores/{id}/listKeys", {}, "get_store_keys", "all"],
  ["GET /deletemember", {}, "delete_member", "all"],
  ["GET /rooms/search", { summary: "Perform a search of rooms" }, "search_rooms", "read"],
  ["DELETE /tags/{id}", { summary: "Tag Delete" }, "delete_tag", "all"],
  ["DELETE /letters/search", { summary: "Delete letters by search" }, "delete_letter_search", "all"],
  ["POST /tickets/search", {}, "search_tickets", "read"],
  ["GET /logout", { summary: "Log out the session" }, "logout_session", "write"],
  ["GET /room.delete", {}, "delete_room", "all"],
  ["POST /room.setTopic", {}, "set_room_topic", "write"],
  [
    "POST /room.convertToPrivate",
    createRequestBody(createObjectSchema({ room_id: stringSchema })),
    "convert_room_to_private",
    "write",
  ],
  ["POST /queue.receive", { summary: "Retrieves messages from the queue" }, "receive_queue", "write"],
  ["GET /stopwatches", { summary: "Get all stop watches" }, "list_stopwatches", "read"],
  [
    "GET /jobs/delete/async/{id}",
    { summary: "Check the status of a deletion", operationId: "delete_status" },
    "check_delete_async",
    "read",
  ],
  ["POST /sql", { summary: "Query the database with a SQL statement" }, "run_sql", "write"],
  ["POST /asset.findAndReplace", {}, "replace_asset", "write"],
  ["POST /asset.searchAndDelete", {}, "delete_asset", "all"],
  ["GET /ticket.resolve", {}, "resolve_ticket", "write"],
  ["GET /users/{id}/api-key", {}, "get_user_api_key", "all"],
  ["GET /account/dongjie/{id}", { summary: "冻结账户" }, "submit_account_dongjie", "write"],
  ["POST /tokens", { summary: "Create a token", ...tokenResponse }, "create_token", "all"],
  ["GET /vaults/{id}/credentials", { summary: "Get the credentials of a vault" }, "get_vault_credentials", "all"],
  ["GET /orgs/{id}/repos", { operationId: "getReposUsingGET_1" }, "list_organization_repositories", "read"],
  ["GET /v1/models/{id}", { operationId: "get_model_v1_models__id__get" }, "get_model", "read"],
  ["POST /brand/list", { summary: "查询品牌列表" }, "list_brands", "read"],
  ["GET /brand/remove/{id}", { summary: "删除品牌" }, "remove_brand", "all"],
  [
    "GET /genre/song/list",
    createResponses(createObjectSchema({ genres: { type: "array", items: createObjectSchema({ id: stringSchema }) } })),
    "list_song_genres",
    "read",
  ],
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

test.each(TEST_CASES)("infers the tool name and access level of %s", (operation, _, expectedName, expectedAccess) => {
  const findTool = ({ tools }: (typeof accessReports)[number]) =>
    tools.find(({ operations }) => operations[0] === operation);
  const lowestAccessReport = accessReports.find(findTool);
  expect([lowestAccessReport && findTool(lowestAccessReport)?.name, lowestAccessReport?.access]).toEqual([
    expectedName,
    expectedAccess,
  ]);
});

test("resolves a name collision by qualifying the secondary resource and its descendants", async () => {
  const listOperationIds = (path: string) => [`GET ${path}`, `DELETE ${path}`];
  const operationIds = [
    ...["labels", "keys", "runs", "jobs", "files", "pages", "hooks"].flatMap((noun) =>
      listOperationIds(`/projects/{p}/${noun}/{id}`),
    ),
    ...["labels", "keys", "runs", "jobs", "files", "hooks"].flatMap((noun) =>
      listOperationIds(`/groups/{g}/${noun}/{id}`),
    ),
    "DELETE /groups/{g}/hooks/{id}/events/{e}",
  ];
  const { tools } = await getToolReport(
    createOpenApiSpec(Object.fromEntries(operationIds.map((id) => [id, {}]))),
    "--access",
    "all",
  );
  const getToolName = (id: string) => tools.find(({ operations }) => operations[0] === id)?.name;
  expect(
    ["DELETE /projects/{p}/hooks/{id}", "DELETE /groups/{g}/hooks/{id}", operationIds.at(-1) as string].map(
      getToolName,
    ),
  ).toEqual(["delete_hook", "delete_group_hook", "delete_group_hook_event"]);
});
