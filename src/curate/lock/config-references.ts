import type { CurationConfig } from "../../config/schema.js";
import { matchesWildcardPattern } from "../../text/wildcard.js";

/** Returns a test for whether mcpgen.yaml references an operation by `name`, so the lockfile must retain the name. */
export function createReferenceMatcher(config: CurationConfig): (name: string) => boolean {
  const { sources, toolsets = {}, workflows = {}, groups = {} } = config;
  const patterns = [
    ...Object.values(sources).flatMap(({ include = [], exclude = [], admit = [], operations = {} }) =>
      [include, exclude, admit, Object.keys(operations)].flat(),
    ),
    ...Object.values(toolsets).flatMap(({ include }) => include),
    ...Object.values(workflows).flatMap(({ steps }) => steps.map(({ operation }) => operation)),
    ...Object.values(groups).flatMap(({ operations }) => Object.values(operations)),
  ].filter((pattern) => pattern !== "*");
  return (name) => patterns.some((pattern) => matchesWildcardPattern(name, pattern));
}
