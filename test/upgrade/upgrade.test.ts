import { readdirSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import path from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { startToolshed, TOKEN } from "../../samples/toolshed-api.js";
import { atEnd } from "../support/cleanup.js";
import { outputOf, type ReportedTool, run, toolsOf } from "../support/cli.js";
import { start } from "../support/client.js";
import { ROOT } from "../support/paths.js";
import { listChangedTools, type Project, snapshotTools, unpackProject } from "./project.js";

const api = await startToolshed();
atEnd(api.stop);

const FIXTURES = [
  {
    name: "api",
    unapproved: ["get_report"],
    // It hides opening_hours on list_branches, which now hides it on get_branch too.
    hasBreakingChange: true,
    // Its hook signs the request, so no token is set.
    env: { TOOLSHED_BASE_URL: api.url, DESK_KEY: TOKEN },
    call: { tool: "get_item_name", args: { item_id: "itm_7k2f" }, expected: { name: "Cordless drill" } },
  },
  {
    name: "database",
    unapproved: ["count_routes"],
    env: {},
    call: { tool: "get_product_price", args: { id: 2 }, expected: { price_cents: 160 } },
  },
  {
    name: "workshop",
    unapproved: [],
    env: { TOOLSHED_BASE_URL: api.url, TOOLSHED_TOKEN: TOKEN },
    call: { tool: "check_item_readiness", args: { item_id: "itm_7k2f" }, expected: { ready: true } },
  },
];

function readCommittedFiles({ directory }: Project): Record<string, string> {
  const files = readdirSync(directory, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => path.relative(directory, path.join(entry.parentPath, entry.name)).replaceAll(path.sep, "/"))
    .filter((file) => !/^(dist|data|node_modules)\//.test(file));
  return Object.fromEntries(files.map((file) => [file, readFileSync(path.join(directory, file), "utf8")]));
}

function filterByStatus(statuses: Record<string, string>, expected: string): string[] {
  return Object.keys(statuses)
    .filter((name) => statuses[name] === expected)
    .sort();
}

describe.each(FIXTURES)("the $name project of lockfile format 1", (fixture) => {
  const { name, unapproved, hasBreakingChange, env, call } = fixture;
  let stored: Project;
  let upgraded: Project;
  let summary: { changes: { tool: string }[] };
  let tools: ReportedTool[];

  beforeAll(async () => {
    [stored, upgraded] = await Promise.all([unpackProject(name), unpackProject(name)]);
    summary = JSON.parse(await outputOf(upgraded.run("generate", "--json")));
    ({ tools } = await toolsOf(upgraded.directory, "--access", "all"));
  });

  test("is described truly before it is regenerated, and nothing is written", async () => {
    const files = readCommittedFiles(stored);
    expect(await stored.run("generate", "--check")).toMatchObject({
      status: 1,
      stdout: expect.stringMatching(/is out of date:.*mcpgen\.lock.*Run: mcpgen generate/s),
    });

    const diff = await stored.run("diff", "--json");
    expect(diff.status).toBe(hasBreakingChange ? 1 : 0);
    expect(JSON.parse(diff.stdout)).toMatchObject({ changes: summary.changes, misfits: [] });

    const review = await stored.run("review", "--check", "--json", "--access", "all");
    expect(review.status).toBe(unapproved.length > 0 ? 1 : 0);
    expect(review.stderr).toMatch(/An earlier mcpgen generated this server.*Run: mcpgen generate/);
    const open = JSON.parse(review.stdout).tools.filter(({ status }) => status !== "approved");
    expect(open.map((tool) => tool.name)).toEqual(unapproved);
    expect(readCommittedFiles(stored)).toEqual(files);
  });

  test("keeps its tool and argument names, its settings and its edits", () => {
    for (const { name, toolset, inputSchema } of stored.previousTools) {
      const tool = tools.find((other) => other.name === name);
      expect(tool?.toolset, name).toBe(toolset);
      expect(Object.keys(tool?.inputSchema.properties ?? {}), name).toEqual(
        expect.arrayContaining(Object.keys(inputSchema.properties)),
      );
    }
    expect(tools.map((tool) => tool.name).sort()).toEqual(stored.previousTools.map((tool) => tool.name).sort());
    for (const file of ["mcpgen.yaml", "src/custom/index.ts"]) expect(upgraded.read(file)).toBe(stored.read(file));
    expect(upgraded.read("README.md")).toMatch(/\n## Support\n\nAsk at the front desk\.\n$/);
    expect(JSON.parse(upgraded.read("package.json"))).toMatchObject({
      license: "MIT",
      scripts: { ship: "mcpgen pack" },
      engines: JSON.parse(readFileSync(path.join(ROOT, "package.json"), "utf8")).engines,
    });
  });

  test("reopens the tools that changed, and no others", async () => {
    const before = await snapshotTools(stored, stored.previousTools);
    const after = await snapshotTools(upgraded, tools);
    const statuses = await upgraded.getStatuses();
    const reopened = filterByStatus(statuses, "changed");
    const withNewContract = listChangedTools(before, after, "contract").filter((tool) => !unapproved.includes(tool));
    expect(reopened).toEqual(expect.arrayContaining(withNewContract));
    expect([...withNewContract, ...listChangedTools(before, after, "execution")]).toEqual(
      expect.arrayContaining(reopened),
    );
    expect(summary.changes.map(({ tool }) => tool)).toEqual(expect.arrayContaining(withNewContract));
    expect(filterByStatus(statuses, "new")).toEqual(unapproved);

    const server = await start(upgraded.directory, { ...env, MCP_ACCESS: "all", MCP_APPROVED_ONLY: "true" });
    const served = (await server.client.listTools()).tools.map((tool) => tool.name);
    expect(served.filter((tool) => (statuses[tool] ?? "approved") !== "approved")).toEqual([]);
    expect(await server.ok(call.tool, call.args)).toEqual({ data: call.expected });
  });

  test("regenerates to the same files offline, without its sources, and is then up to date", async () => {
    const clone = await unpackProject(name);
    for (const source of ["../toolshed.yaml", "../bakery.sql"])
      rmSync(path.join(clone.directory, source), { force: true });
    await outputOf(clone.run("generate", "--offline"));
    const omitCopies = (project: Project) =>
      Object.entries(readCommittedFiles(project)).filter(([file]) => !/^(sources\/.*\/|mcpgen\.lock)/.test(file));
    // A new release may record more of a database than the stored copy has.
    expect(Object.fromEntries(omitCopies(clone))).toEqual(Object.fromEntries(omitCopies(upgraded)));
    expect(JSON.parse(clone.read("mcpgen.lock")).approvals).toEqual(JSON.parse(upgraded.read("mcpgen.lock")).approvals);
    expect((await clone.run("generate", "--check")).status).toBe(0);
  });

  test("has custom code that still type-checks", async () => {
    symlinkSync(path.join(ROOT, "node_modules"), path.join(upgraded.directory, "node_modules"), "junction");
    expect(await run("npm", ["run", "--silent", "typecheck"], { cwd: upgraded.directory })).toMatchObject({
      status: 0,
      stdout: "",
    });
  });
});

test("the commands that run a project's code ask to regenerate a project of lockfile format 1", async () => {
  const project = await unpackProject("api");
  for (const command of [["tools", "."], ["call", ".", "get_item"], ["pack"], ["doctor"]]) {
    const { status, stdout, stderr } = await project.run(...command);
    expect(status).toBe(command[0] === "doctor" ? 1 : 2);
    expect(stdout + stderr).toMatch(/An earlier mcpgen generated.*Run: mcpgen generate/s);
  }
});

describe("a change that is made together with the upgrade", () => {
  async function getChanges(project: Project, tool: string) {
    const { tools } = JSON.parse((await project.run("review", "--json")).stdout);
    return tools.find(({ name }) => name === tool).changes;
  }

  test("to a setting that format 1 did not cover reopens its tool", async () => {
    const project = await unpackProject("api");
    const config = project.read("mcpgen.yaml");
    project.write({ "mcpgen.yaml": config.replace("show: [door_password]", "pin: false").replace("25}", "10}") });
    await outputOf(project.run("generate", "--offline"));
    expect(await getChanges(project, "get_member")).toContainEqual({ what: "setting show", before: "door_password" });
    expect(await getChanges(project, "list_item_repairs")).toContainEqual({
      what: "setting paging of GET /items/{item_id}/repairs",
      before: expect.stringContaining("maxSize: 25"),
      after: expect.stringContaining("maxSize: 10"),
    });
  });

  test("to a table reopens the tool that can group by its new column", async () => {
    const project = await unpackProject("database");
    // A verdict before the upgrade must leave the approvals in format 1, or they would never be migrated.
    await outputOf(project.run("review", "--approve", "count_routes"));
    project.write({ "../bakery.sql": `${project.read("../bakery.sql")}\nALTER TABLE routes ADD COLUMN phone TEXT;` });
    await outputOf(project.run("generate"));
    expect(await getChanges(project, "count_routes")).toContainEqual({
      what: "table routes",
      before: "Reads and can return id, leaves_at, name.",
      after: "Reads and can return id, leaves_at, name, phone.",
    });
  });
});
