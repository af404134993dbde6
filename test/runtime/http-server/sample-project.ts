import type { FileContents } from "../../support/files.ts";
import { generateProjectFromConfig } from "../../support/http-server.ts";
import { SAMPLE_SPEC_PATH } from "../../support/paths.ts";

/** Generates the sample project with `access: all` and `config`. The server reads its base URL from `SHED_BASE_URL`. */
export function createSampleProject(
  config: object = {},
  sourceConfig: object = {},
  files: FileContents = {},
): Promise<string> {
  return generateProjectFromConfig(
    { access: "all", sources: { shed: { spec: SAMPLE_SPEC_PATH, ...sourceConfig } }, ...config },
    files,
  );
}
