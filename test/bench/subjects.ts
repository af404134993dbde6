import { readFileSync } from "node:fs";
import path from "node:path";
import { createSeedData } from "../../samples/toolshed-data.js";
import { SAMPLE_SPEC_PATH } from "../support/paths.ts";
import { installPackage } from "./workspace.ts";

export function getGithubSpecPath() {
  return path.join(installPackage("@octokit/openapi@22.0.0"), "@octokit/openapi/generated/api.github.com.json");
}

/** The benchmarked specs, each with one typical read operation and a response of typical size. */
export const SUBJECTS = [
  {
    name: "sample",
    getSpecPath: () => SAMPLE_SPEC_PATH,
    operation: "GET /items/{item_id}",
    peerTools: { generator: "getItem", proxy: "get-item" },
    args: { item_id: "itm_7k2f" },
    path: "/items/itm_7k2f",
    getResponseBody: () => createSeedData().items[0],
  },
  {
    name: "GitHub",
    getSpecPath: getGithubSpecPath,
    operation: "GET /repos/{owner}/{repo}",
    peerTools: { generator: "repos_get", proxy: "repos-get" },
    args: { owner: "octocat", repo: "Hello-World" },
    path: "/repos/octocat/Hello-World",
    getResponseBody: () =>
      JSON.parse(readFileSync(getGithubSpecPath())).components.examples["full-repository-default-response"].value,
  },
];
