import { isModifier, isPlural, singularizePhrase, splitNormalizedWords } from "../../language/nouns.js";
import { createResource, type Resource } from "./action.js";
import { isSameRecordType } from "./output.js";
import { refineNouns } from "./resource-nouns.js";
import { getCollectionKey, type ParsedRoute } from "./route.js";
import { assignTitles } from "./titles.js";

const MAX_NAME_WORDS = 4;
const MAX_VIEW_OPERATION_COUNT = 2;

/** Returns the resource for each segment of `route`, adding missing ones to `resources`. */
export function resolveResourcePath(route: ParsedRoute, resources: Map<string, Resource>): Resource[] {
  const lastSegment = route.segments.at(-1);
  // If the route has no resource name, the operationId, summary, tag or identifier supplies one.
  if (!lastSegment || lastSegment.words.length === 0) {
    const nameCandidates = [
      route.label.object,
      route.summary.object,
      splitNormalizedWords(route.operation.groups[0] ?? ""),
      splitNormalizedWords(lastSegment?.ids.at(-1) ?? ""),
    ];
    const words = nameCandidates.find(({ length }) => length > 0 && length <= MAX_NAME_WORDS) ?? ["root"];
    route.segments = [...route.segments.slice(0, -1), { words, ids: lastSegment?.ids ?? [] }];
  }
  // A leading identifier, as in `/{tenant_id}/users`, supplies the name of the first resource.
  const [firstSegment] = route.segments;
  if (firstSegment?.words.length === 0) {
    const words = splitNormalizedWords(firstSegment.ids.at(-1) ?? "").filter(
      (word) => !/^(g|uu)?id$|^name$/.test(word),
    );
    Object.assign(firstSegment, { words: words.length > 0 ? words : ["parent"], isImplied: true });
  }
  const resourcePath: Resource[] = [];
  for (const [index, segment] of route.segments.entries()) {
    const key = getCollectionKey(route.segments, index);
    const noun = singularizePhrase(segment.words);
    const resource = resources.getOrInsertComputed(key, () => createResource(key, segment, noun, resourcePath.at(-1)));
    resource.hasItems ||= segment.ids.length > 0;
    resource.operationCount++;
    resourcePath.push(resource);
  }
  return resourcePath;
}

/** Sets each resource's `noun` from the documentation, and a `title` that is unique among those with that noun. */
export function nameResources(resources: Resource[], operationCount: number): void {
  for (const resource of resources) resource.isView = isView(resource);
  refineNouns(resources);
  assignTitles(resources, operationCount);
}

/** `/releases/latest` and `/releases/tags/{tag}` are views of releases. `/issues/comments` is a different resource. */
function isView({ parent, segment, actions, key }: Resource): boolean {
  if (!parent || parent.segment.isSelf || key.startsWith(`${parent.key}/*`) || actions.length === 0) return false;
  if (isModifier(segment.words.at(-1) ?? "") && segment.ids.length === 0)
    return parent.hasItems || (parent.actions.length > 0 && isPlural(parent.segment.words.at(-1)));
  const parentReads = parent.actions.filter(({ operation }) => operation.form === "fetch");
  const hasParentRecordType = actions.some(
    (action) =>
      action.operation.form === "fetch" &&
      parentReads.some((parentRead) => isSameRecordType(parentRead.output, action.output)),
  );
  return (
    parent.hasItems &&
    (segment.words[0] === "by" || (hasParentRecordType && actions.length <= MAX_VIEW_OPERATION_COUNT))
  );
}
