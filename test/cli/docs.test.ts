import { readFileSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { REPOSITORY_ROOT, SAMPLE_SPEC_PATH } from "../support/paths.ts";
import { createWorkspace } from "./fixtures.ts";

const markdown = readFileSync(path.join(REPOSITORY_ROOT, "docs/configuration.md"), "utf8");
const examples = [...markdown.matchAll(/^```yaml\n(.*?)^```/gms)].map(([, text = ""]) => parse(text));

test.each(examples.map((example) => [Object.keys(example).join(", "), example]))(
  "generates a project from the documented %s example",
  async (_, example) => {
    const config = { sources: { toolshed: { spec: "../toolshed.yaml" } }, ...example };
    const { runJson } = createWorkspace({ "toolshed.yaml": readFileSync(SAMPLE_SPEC_PATH), "out/mcpgen.yaml": config });
    expect(await runJson("generate", "-o", "out", "--json")).toMatchObject({ skipped: [], warnings: [] });
  },
);
