import { expect, test } from "vitest";
import { createShopProject } from "./shop-project.ts";

const INITIAL_CONFIG = `    caller: { headers: { X-User: sub } }
tools: { create_coupon: { confirm: true } }
team:
  sse: true
  oauth: { issuer: "https://login.example", scopes: [a, b] }
  keys: { ann: { roles: [clerk] }, bob: { roles: [clerk], claims: { tenant: north } } }
  roles: { clerk: { access: write, tools: [create_coupon] } }
`;
const CHANGED_CONFIG = `    caller: { headers: { X-Tenant: tenant } }
    access: write
tools: { list_coupons: { confirm: true } }
team:
  metrics: true
  oauth: { issuer: "https://login.example", scopes: [b, a], audience: shop }
  keys: { bob: { roles: [clerk], claims: { tenant: south } }, eve: { roles: [clerk] } }
  roles: { clerk: { access: write, tools: [list_coupons] } }
`;

test("classifies added access restrictions as breaking and removed restrictions as review", async () => {
  const shopProject = await createShopProject(INITIAL_CONFIG);
  shopProject.writeFiles({
    "mcpgen.yaml": shopProject.readFile("mcpgen.yaml").replace(INITIAL_CONFIG, CHANGED_CONFIG),
  });
  const { changes, status } = await shopProject.runDiff();
  const listToolChanges = (name: string) =>
    changes.filter(({ tool }) => tool === name).map(({ severity, summary }) => `${severity}: ${summary}`);
  expect(status).toBe(1);
  expect(listToolChanges("list_coupons")).toEqual([
    "breaking: User confirmation is now required, so clients without elicitation are rejected.",
    "breaking: Added caller rules: the header X-Tenant is the claim tenant.",
    "review: Added to roles: clerk.",
    "review: Removed caller rules: the header X-User is the claim sub.",
  ]);
  expect(listToolChanges("create_coupon")).toEqual(
    expect.arrayContaining([
      "breaking: Removed from roles: clerk.",
      "review: User confirmation is no longer requested.",
    ]),
  );
  expect(listToolChanges("delete_product")).toContain("breaking: The tool's source is limited to write access.");
  expect(listToolChanges("*")).toEqual([
    'breaking: team.keys.ann changed from {"roles":["clerk"]} to unset.',
    'breaking: team.keys.bob.claims.tenant changed from "north" to "south".',
    'breaking: team.oauth.audience changed from unset to "shop".',
    "breaking: team.sse changed from true to unset.",
    'review: team.keys.eve changed from unset to {"roles":["clerk"]}.',
    "safe: team.metrics changed from unset to true.",
  ]);
});

test("reports a changed setting that affects only a tool's requests", async () => {
  const shopProject = await createShopProject("    headers: { X-Region: north }\n");
  shopProject.writeFiles({ "mcpgen.yaml": shopProject.readFile("mcpgen.yaml").replace("north", "south") });
  const { changes, status } = await shopProject.runDiff();
  expect(status).toBe(0);
  expect(changes).toContainEqual({ tool: "list_coupons", severity: "review", summary: "Changed: setting headers." });
});
