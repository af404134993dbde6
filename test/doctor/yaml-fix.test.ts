import { expect, test } from "vitest";
import { parse } from "yaml";
import { createYamlFix } from "../../src/doctor/yaml-fix.ts";
import { copyWithValueAtPath } from "../../src/json/values.ts";

const YAML_LAYOUTS = {
  "wide indents": "sources:\n    a:\n        spec: a.yaml   # Mine\n\n    # The other\n    b: {spec: b.yaml}\n",
  "block lists and no last newline": "sources:\n  a:\n    exclude:\n      - x\n      - y\n    spec: a.yaml",
  CRLF: "sources:\r\n  a:\r\n    spec: a.yaml\r\n    headers:\r\n      X-A: b\r\naccess: read\r\n",
  "empty entries": "sources:\n  a:\n    spec: a.yaml\n    headers: {}\n    exclude:\n",
  JSON: '{"sources": {"a": {"spec": "a.yaml", "exclude": ["x"]}}}',
  aliases: "sources:\n  b: &b\n    spec: b.yaml\n    headers: &h {X-A: b}\n  a:\n    <<: *b\n    exclude: [x]\n",
  "an alias for the source": "sources:\n  b: &b {spec: b.yaml}\n  a: *b\n",
};
const CONFIG_CHANGES = [
  [["spec"], "next: one.yaml"],
  [["exclude"], ["x", "GET /a/{id}"]],
  [["headers", "Authorization"], "token $TOKEN"],
] as const;

test.each(Object.entries(YAML_LAYOUTS))("the fix changes only the target value in a file with %s", (_, text) => {
  for (const [keys, value] of CONFIG_CHANGES) {
    const keyPath = ["sources", "a", ...keys];
    const fix = createYamlFix("mcpgen.yaml", text, keyPath, value);
    const fixedText = text
      .split("\n")
      .toSpliced(fix.line - 1, fix.replaces, fix.text)
      .join("\n");
    expect(parse(fixedText, { merge: true }), fixedText).toEqual(
      copyWithValueAtPath(parse(text, { merge: true }), keyPath, value),
    );
    expect(fixedText.match(/#.*/g)).toEqual(text.match(/#.*/g));
  }
});
