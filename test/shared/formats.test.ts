import path from "node:path";
import { expect, test } from "vitest";
import { getStdout, runProcess } from "../support/cli.ts";
import { expectGeneratedOrRejected, listDocumentFiles } from "../support/corpus.ts";
import { createTempDirectory } from "../support/files.ts";
import { getSharedDataPath } from "../support/paths.ts";

const files = listDocumentFiles(getSharedDataPath("formats"));

test("the formats directory contains the test documents", () => {
  expect(files.length).toBeGreaterThan(150);
});

test.concurrent.for(files)("%s", async (file, { annotate }) => {
  await annotate(await expectGeneratedOrRejected(getSharedDataPath("formats", file)));
});

test("generates a server from a spec split into thousands of files", async () => {
  const directory = createTempDirectory();
  await getStdout(runProcess("tar", ["-xzf", getSharedDataPath("formats/digitalocean.tar.gz"), "-C", directory]));
  const rootDocument = listDocumentFiles(directory).find((file) => file.endsWith("DigitalOcean-public.v2.yaml"));
  expect(await expectGeneratedOrRejected(path.join(directory, rootDocument))).toBe("generated");
});
