const ISSUE_TITLES = [
  "Login fails after a password reset",
  "Add a dark theme",
  "Export is slow for large accounts",
  "Typo in the install guide",
];
const ISSUE_BODY =
  "Seen on the staging server since the last release. It happens every time, in each browser that we tried.";

/**
 * Creates repositories, labels, a milestone, issues, commits and pull requests. Returns the main repository's path
 * parameters.
 */
export async function seedGitea({ url, token, user }) {
  async function postJson(path, body) {
    const headers = { authorization: `token ${token}`, "content-type": "application/json" };
    const response = await fetch(`${url}/api/v1${path}`, { method: "POST", headers, body: JSON.stringify(body) });
    if (!response.ok) throw new Error(`POST ${path}: ${response.status} ${await response.text()}`);
    return response.json();
  }
  await postJson("/admin/users", {
    username: "reviewer",
    email: "reviewer@example.com",
    password: crypto.randomUUID(),
  });
  for (const name of ["notes", "mobile", "infra", "docs", "shop"]) {
    await postJson("/user/repos", { name, description: `The team's ${name} code`, auto_init: true });
  }
  await postJson(`/repos/${user}/notes/issues`, { title: "Sort the meeting notes" });

  const repositoryPath = `/repos/${user}/shop`;
  const label = await postJson(`${repositoryPath}/labels`, { name: "bug", color: "#cc0000" });
  await postJson(`${repositoryPath}/labels`, { name: "urgent", color: "#ff9900" });
  const milestone = await postJson(`${repositoryPath}/milestones`, { title: "v1.0" });
  for (const [index, title] of [...ISSUE_TITLES, ...ISSUE_TITLES.map((text) => `${text} (mobile)`)].entries()) {
    const optionalFields = index % 2 === 0 ? { labels: [label.id], milestone: milestone.id, assignees: [user] } : {};
    await postJson(`${repositoryPath}/issues`, { title, body: ISSUE_BODY, ...optionalFields });
  }
  await postJson(`${repositoryPath}/issues/1/comments`, { body: "The reset link sets the wrong cookie." });
  for (const [index, moduleName] of ["cart", "search", "billing", "theme"].entries()) {
    const buildFileBody = (text) => ({
      content: btoa(`export const ${moduleName} = "${text}";\n`),
      message: `Add the ${moduleName} ${text}`,
    });
    await postJson(`${repositoryPath}/contents/src/${moduleName}.js`, buildFileBody("module"));
    await postJson(`${repositoryPath}/contents/test/${moduleName}.js`, {
      ...buildFileBody("test"),
      new_branch: `${moduleName}-test`,
    });
    await postJson(`${repositoryPath}/pulls`, {
      title: `Test the ${moduleName}`,
      body: `Part of #${index + 1}.`,
      head: `${moduleName}-test`,
      base: "main",
    });
  }
  return { owner: user, repo: "shop" };
}
