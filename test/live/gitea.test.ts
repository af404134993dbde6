import { expect, test } from "vitest";
import { createDoctorFixture } from "../doctor/doctor-fixture.ts";
import { registerCleanup } from "../support/cleanup.ts";
import { generateTempProject } from "../support/cli.ts";
import { startProjectServer } from "../support/client.ts";
import { startGitea } from "./gitea.ts";
import { seedGitea } from "./gitea-seed.ts";
import { measureListTokens } from "./list-sizes.ts";

const gitea = await startGitea();
registerCleanup(gitea.stop);
const project = await generateTempProject(gitea.specUrl, "--name", "gitea");
const env = { GITEA_BASE_URL: gitea.url, GITEA_TOKEN: gitea.token };
const server = await startProjectServer(project, { ...env, MCP_ACCESS: "all" });

const REPOSITORY_PATH = "/repos/{owner}/{repo}";
const firstRepository = { owner: gitea.user, repo: "first" };
const secondRepository = { owner: gitea.user, repo: "second" };

// The tests share state and must run in order.
test("creates two repositories", async () => {
  for (const name of ["first", "second"]) {
    const { data } = await server.callExpectingSuccess("POST /user/repos", {
      name,
      auto_init: true,
      readme: "Default",
    });
    expect(data.full_name).toBe(`${gitea.user}/${name}`);
  }
});

test("creates issues whose ID differs from their number", async () => {
  for (let issueNumber = 1; issueNumber <= 7; issueNumber++) {
    await server.callExpectingSuccess(`POST ${REPOSITORY_PATH}/issues`, {
      ...firstRepository,
      title: `Issue ${issueNumber}`,
    });
  }
  const { data } = await server.callExpectingSuccess(`POST ${REPOSITORY_PATH}/issues`, {
    ...secondRepository,
    title: "Überlauf",
    body: "One\ntwo",
  });
  expect(data).toMatchObject({ id: 8, number: 1, title: "Überlauf", body: "One\ntwo" });
});

test("comments on an issue by the number from the list result", async () => {
  const { items } = await server.callExpectingSuccess(`GET ${REPOSITORY_PATH}/issues`, secondRepository);
  const issue = { ...secondRepository, index: items[0].number };
  await server.callExpectingSuccess(`POST ${REPOSITORY_PATH}/issues/{index}/comments`, { ...issue, body: "Seen." });
  const comments = await server.callExpectingSuccess(`GET ${REPOSITORY_PATH}/issues/{index}/comments`, issue);
  expect(comments.items).toMatchObject([{ body: "Seen." }]);
});

test("paginates issues without gaps or duplicates", async () => {
  const issueNumbers = [];
  let cursor: string | undefined;
  do {
    const page = await server.callExpectingSuccess(`GET ${REPOSITORY_PATH}/issues`, {
      ...firstRepository,
      limit: 3,
      cursor,
    });
    issueNumbers.push(...page.items.map(({ number: issueNumber }) => issueNumber));
    cursor = page.next_cursor;
  } while (cursor);
  expect(issueNumbers.toSorted()).toEqual([1, 2, 3, 4, 5, 6, 7]);
});

test("writes and reads a file in a subdirectory", async () => {
  const file = { ...firstRepository, filepath: "docs/a note.md" };
  await server.callExpectingSuccess(`POST ${REPOSITORY_PATH}/contents/{filepath}`, {
    ...file,
    content: btoa("# Note\n"),
  });
  expect(await server.callExpectingSuccess(`GET ${REPOSITORY_PATH}/raw/{filepath}`, file)).toEqual({
    data: "# Note\n",
  });
});

test("uploads an attachment", async () => {
  const attachment = { text: "line\n", filename: "log.txt" };
  const { data } = await server.callExpectingSuccess(`POST ${REPOSITORY_PATH}/issues/{index}/assets`, {
    ...firstRepository,
    index: 1,
    attachment,
  });
  expect(data).toMatchObject({ name: "log.txt", size: 5 });
});

test("allows reads and rejects deletes by default", async () => {
  const readOnlyServer = await startProjectServer(project, env);
  expect((await readOnlyServer.callExpectingError(`DELETE ${REPOSITORY_PATH}`, firstRepository)).error).toMatch(
    /MCP_ACCESS=all/,
  );
  const { items } = await readOnlyServer.callExpectingSuccess("GET /users/{username}/repos", { username: gitea.user });
  expect(items.map(({ name }) => name).toSorted()).toEqual(["first", "second"]);
});

test("deletes a repository", async () => {
  expect(await server.callExpectingSuccess(`DELETE ${REPOSITORY_PATH}`, firstRepository)).toEqual({ status: 204 });
  expect(await server.callExpectingError(`GET ${REPOSITORY_PATH}`, firstRepository)).toMatchObject({ status: 404 });
  expect((await server.callExpectingSuccess(`GET ${REPOSITORY_PATH}`, secondRepository)).data.name).toBe("second");
});

test("default list results keep the key fields in at most 25% of the raw response's tokens", async () => {
  const repository = await seedGitea(gitea);
  const measurements = await measureListTokens(gitea, repository, server.callExpectingSuccess);
  for (const { tool, result, count: itemCount, tokens: tokenCount, rawTokens: rawTokenCount } of measurements) {
    expect(result.items, tool).toHaveLength(itemCount);
    expect(tokenCount, tool).toBeLessThanOrEqual(rawTokenCount / 4);
  }
  const [repositories, issues, pullRequests, commits] = measurements.map(({ result }) => result.items);
  const author = { login: gitea.user };
  expect(repositories.find(({ name }) => name === "shop")).toMatchObject({
    owner: author,
    private: false,
    default_branch: "main",
  });
  expect(issues.at(-1)).toMatchObject({
    number: 1,
    state: "open",
    user: author,
    comments: 1,
    labels: [{ name: "bug" }],
    assignees: [author],
    milestone: { title: "v1.0" },
  });
  expect(pullRequests[0]).toMatchObject({
    title: "Test the theme",
    head: { label: "theme-test" },
    base: { label: "main" },
    draft: false,
  });
  expect(commits[0]).toMatchObject({ sha: expect.any(String), author, commit: { message: "Add the theme module\n" } });
  expect(issues.filter((issue) => issue.pull_request)).toHaveLength(pullRequests.length);
  for (const isLocked of [true, false])
    await server.callExpectingSuccess("set_issue_lock", { ...repository, index: 1, locked: isLocked });
  const searchResult = await server.callExpectingSuccess("search_issues", { q: "" });
  expect(searchResult.items[0].repository).toEqual({ full_name: expect.stringContaining("/") });
}, 120_000);

test("doctor detects the base path and the required token prefix", async () => {
  const { setEnv, runDoctor } = createDoctorFixture(project, [gitea.token]);
  setEnv(`GITEA_BASE_URL=${gitea.url}/api/swagger`, `GITEA_TOKEN=Key ${gitea.token}`);
  expect((await runDoctor()).findings.map(({ mends: fixes }) => fixes[0].text)).toEqual([
    `GITEA_BASE_URL=${gitea.url}/api/v1`,
    expect.stringMatching(/Authorization: token \$\{GITEA_TOKEN\}/),
  ]);
});
