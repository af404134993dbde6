import { existsSync, readFileSync } from "node:fs";
import path from "node:path";
import { TOOL_REFERENCE_FILE } from "../../emit/tool-reference.js";
import { CONFIG_FILE } from "../../project/project-directory.js";
import type { SarifContext } from "../../review/reports/sarif.js";

/** Locates a tool at its heading in TOOLS.md, because pull request diffs include that file. */
export function createSarifLocator(directory: string): SarifContext["getLocation"] {
  const referenceFile = path.join(directory, TOOL_REFERENCE_FILE);
  const lines = existsSync(referenceFile) ? readFileSync(referenceFile, "utf8").split(/\r?\n/) : [];
  const lineNumbers = new Map(lines.map((line, index) => [line, index + 1]));
  return (item) => {
    const file = !item ? CONFIG_FILE : "custom" in item.tool ? "src/custom/index.ts" : TOOL_REFERENCE_FILE;
    const uri = path.relative("", path.join(directory, file)).split(path.sep).map(encodeURIComponent).join("/");
    return { uri, line: lineNumbers.get(`### ${item?.tool.name}`) ?? 1 };
  };
}
