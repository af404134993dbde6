import { countTokens } from "gpt-tokenizer/encoding/o200k_base";

/**
 * Returns the default result of each main Gitea list tool, with the token counts of that result and of the raw API
 * response.
 */
export function measureListTokens({ url, token }, repository, callTool) {
  const repositoryPath = `/repos/${repository.owner}/${repository.repo}`;
  const listCases = [
    ["list_repositories", {}, "/user/repos"],
    ["list_issues", repository, `${repositoryPath}/issues`],
    ["list_pull_requests", repository, `${repositoryPath}/pulls`],
    ["list_commits", repository, `${repositoryPath}/commits`],
  ];
  return Promise.all(
    listCases.map(async ([tool, args, path]) => {
      const rawBody = await (
        await fetch(`${url}/api/v1${path}`, { headers: { authorization: `token ${token}` } })
      ).text();
      const result = await callTool(tool, args);
      return {
        tool,
        result,
        count: JSON.parse(rawBody).length,
        tokens: countTokens(JSON.stringify(result)),
        rawTokens: countTokens(rawBody),
      };
    }),
  );
}
