import { Document, isAlias, isMap, isNode, isScalar, type Node, type Pair, parseDocument, visit } from "yaml";
import { copyWithValueAtPath, getValueAtPath, type Json } from "../json/values.js";
import type { FileFix } from "../model/health.js";

/** Returns the smallest whole-line edit of `source` that sets `keyPath` to `value`. Other lines are preserved. */
export function createYamlFix(file: string, source: string, keyPath: string[], value: Json): FileFix {
  const document = parseDocument(source, { merge: true });
  const currentConfig = document.toJS() as Json;
  const getLineNumber = (offset: number): number => source.slice(0, offset).split("\n").length;
  const getLineStart = (offset: number): number => source.lastIndexOf("\n", offset - 1) + 1;
  const getStartOffset = ({ key }: Pair): number => (key as Node).range?.[0] ?? 0;
  const getEndOffset = (pair: Pair): number =>
    source.slice(0, ((isNode(pair.value) ? pair.value : pair.key) as Node).range?.[1]).trimEnd().length;
  const createReplacement = (start: number, end: number, text: string): FileFix => ({
    file,
    line: getLineNumber(start),
    replaces: getLineNumber(end) - getLineNumber(start) + 1,
    text: source.slice(getLineStart(start), start) + text + /^[^\r\n]*/.exec(source.slice(end))?.[0],
  });

  let map = document.contents as unknown;
  for (const [depth, key] of keyPath.entries()) {
    if (!isMap(map)) break;
    const pair = map.items.find((item) => isScalar(item.key) && String(item.key.value) === key);
    const remainingPath = keyPath.slice(depth + 1);
    if (pair && remainingPath.length > 0 && isMap(pair.value) && !pair.value.anchor) {
      map = pair.value;
      continue;
    }
    // The new entry overrides any alias or merge key, so it must include the inherited values.
    const mergedValue = copyWithValueAtPath(
      getValueAtPath(currentConfig, keyPath.slice(0, depth + 1)),
      remainingPath,
      value,
    );
    const anchor = isNode(pair?.value) && !isAlias(pair.value) ? pair.value.anchor : undefined;
    const [firstPair, lastPair] = [map.items[0], map.items.at(-1)];
    if (map.flow || !firstPair || !lastPair) {
      const entry = `${JSON.stringify(key)}: ${anchor ? `&${anchor} ` : ""}${JSON.stringify(mergedValue)}`;
      const contentOffset = (map.range?.[0] ?? 0) + 1;
      return pair
        ? createReplacement(getStartOffset(pair), getEndOffset(pair), entry)
        : createReplacement(contentOffset, contentOffset, firstPair ? `${entry}, ` : entry);
    }
    const indent = " ".repeat(getStartOffset(firstPair) - getLineStart(getStartOffset(firstPair)));
    const entry = formatBlockEntry(key, mergedValue, anchor).replaceAll("\n", `\n${indent}`);
    if (pair) return createReplacement(getStartOffset(pair), getEndOffset(pair), entry);
    return { file, line: getLineNumber(getEndOffset(lastPair)) + 1, replaces: 0, text: indent + entry };
  }
  throw new Error(`Cannot set ${keyPath.join(".")} in ${file}: expected a YAML mapping.`);
}

function formatBlockEntry(key: string, value: unknown, anchor?: string): string {
  const document = new Document({ [key]: value });
  Object.assign(document.get(key, true) as Node, { anchor });
  visit(document, {
    Seq(_, list) {
      list.flow = true;
    },
  });
  return document.toString({ lineWidth: 0, flowCollectionPadding: false }).trimEnd();
}
