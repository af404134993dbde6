import { memoize } from "../../cache/memoize.js";
import { LIST_OR_SEARCH_PATTERN } from "../../language/action-verbs.js";
import {
  ID_TEXT_PATTERN,
  OPAQUE_ID_PATTERN,
  READABLE_ID_PATTERN,
  READABLE_ID_TEXT_PATTERN,
  SERIAL_NUMBER_PATTERN,
} from "../../language/input-names.js";
import {
  getNounKey,
  isPlural,
  singularizeLastWord,
  singularizeWord,
  splitNormalizedWords,
} from "../../language/nouns.js";
import { splitWords } from "../../language/words.js";
import type { InputHints } from "../../model/catalog.js";
import type { Definitions, Schema } from "../../model/schema.js";
import { getPrimaryVariant } from "../../schema/variants.js";
import { type Action, getIdentifierKeys, isCollectionList, type Resource } from "./action.js";
import { isSameRecordType } from "./output.js";

const LIST_COSTS = { otherResource: 10, identifier: 2, otherVerb: 5 };

/** The resource that an argument identifies, and the operations that supply its value. */
export interface Link {
  resource: Resource;
  /** List operations that return records of `resource`, best match first. */
  lists: Action[];
  /** The list item field that holds the value. Set only if a field name matches. */
  field?: string;
  /** The value is system-generated, so users are unlikely to know it. */
  isOpaque: boolean;
}

const getWordKey = memoize((field) => splitWords(field).join());

/** Resolves identifier arguments to resources by name. A matching type alone never creates a link. */
export class LinkResolver {
  private readonly listsByNoun: Map<string, Action[]>;
  private readonly collectionsByNoun: Map<string, Resource[]>;
  private readonly listsByResource = new Map<Resource, Action[]>();
  private readonly resourcesByKey: Map<string, Resource>;

  constructor(
    actions: Action[],
    resources: Resource[],
    private readonly definitions: Definitions,
  ) {
    const lists = actions.filter((action) => isCollectionList(action) && !action.operation.deprecated);
    this.listsByNoun = Map.groupBy(lists, ({ resource }) => getNounKey(resource.noun));
    this.resourcesByKey = new Map(resources.map((resource) => [resource.key, resource]));
    const collections = resources.filter(({ hasItems }) => hasItems);
    this.collectionsByNoun = Map.groupBy(collections, ({ noun }) => getNounKey(noun));
  }

  resolveHint({ refersTo }: InputHints, schema: Schema): Link | undefined {
    const resource = refersTo && this.resourcesByKey.get(refersTo.resource);
    if (!resource) return undefined;
    const isOpaque =
      OPAQUE_ID_PATTERN.test(splitWords(refersTo.field).at(-1) ?? "") ||
      getPrimaryVariant(schema, this.definitions).type === "integer";
    const lists = resource.actions.filter(({ verb }) => verb === "search");
    return { resource, lists, field: refersTo.field, isOpaque };
  }

  resolveIdentifier(action: Action, key: string, schema: Schema): Link | undefined {
    const segmentIndex = action.segments.findIndex(({ ids }) => ids.at(-1) === key);
    const resource = action.resourcePath[segmentIndex];
    return resource && !resource.isView ? this.createLink(resource, key, schema) : undefined;
  }

  /** Resolves an option or field such as `project_id`, or a `project` that is an integer or is documented as an id. */
  resolveName({ resourcePath }: Action, name: string, schema: Schema): Link | undefined {
    const words = splitNormalizedWords(name);
    const hasIdSuffix = words.length > 1 && OPAQUE_ID_PATTERN.test(singularizeWord(words.at(-1) as string));
    const matchingResources = this.collectionsByNoun.get(getNounKey(hasIdSuffix ? words.slice(0, -1) : words)) ?? [];
    const nearbyResources = matchingResources.filter(
      ({ parent }) => parent === undefined || (parent.hasItems && parent === resourcePath[0]),
    );
    const [resource, ...otherResources] = nearbyResources.length > 0 ? nearbyResources : matchingResources;
    if (!resource || otherResources.length > 0 || (!hasIdSuffix && !this.isIdSchema(schema, name))) return undefined;
    const link = this.createLink(resource, name, schema);
    return hasIdSuffix ? link : { ...link, field: undefined, isOpaque: true };
  }

  private isIdSchema(schema: Schema, name: string): boolean {
    const variant = getPrimaryVariant(schema, this.definitions);
    const { type } = variant.type === "array" ? getPrimaryVariant(variant.items, this.definitions) : variant;
    const description = schema.description ?? variant.description ?? "";
    // A scalar integer with a plural name is a count.
    if (type === "integer") return variant.type === "array" || !isPlural(splitNormalizedWords(name).at(-1));
    return type === "string" && ID_TEXT_PATTERN.test(description) && !/\bnames?\b/i.test(description);
  }

  private findLists(resource: Resource): Action[] {
    const getter = resource.actions.find(({ isItem, effect, command }) => isItem && effect === "read" && !command);
    const isListOfResource = (list: Action): boolean =>
      list.resource === resource ||
      (list.resourcePath.length <= 2 && resource.parent === undefined && list.resource.segment.words.length === 1) ||
      (getter !== undefined && isSameRecordType(list.output, getter.output));
    const getCost = (list: Action): number =>
      (list.resource === resource ? 0 : LIST_COSTS.otherResource) +
      LIST_COSTS.identifier * getIdentifierKeys(list).length +
      (LIST_OR_SEARCH_PATTERN.test(list.verb) ? 0 : LIST_COSTS.otherVerb);
    return (this.listsByNoun.get(getNounKey(resource.noun)) ?? [])
      .filter(isListOfResource)
      .sort((a, b) => getCost(a) - getCost(b));
  }

  private createLink(resource: Resource, name: string, schema: Schema): Link {
    const lists = this.listsByResource.getOrInsertComputed(resource, () => this.findLists(resource));
    const description = schema.description ?? getPrimaryVariant(schema, this.definitions).description ?? "";
    const isReadable = READABLE_ID_TEXT_PATTERN.test(description.toLowerCase());
    const isOpaque = OPAQUE_ID_PATTERN.test(singularizeLastWord(splitWords(name))) && !isReadable;
    const field = findIdentifierField(name, resource, Object.keys(lists[0]?.output.fields ?? {}));
    return { resource, lists, field, isOpaque };
  }
}

function findIdentifierField(name: string, { noun }: Resource, fields: string[]): string | undefined {
  const words = splitWords(name).map(singularizeWord);
  const lastWord = words.at(-1) ?? "";
  const findField = (...expectedWords: string[]): string | undefined =>
    fields.find((field) => getWordKey(field) === expectedWords.join());
  // A record can have both a number and a slug, so the last word of `name` selects the field.
  const field = findField(...words) ?? findField(lastWord);
  if (SERIAL_NUMBER_PATTERN.test(lastWord)) return field ?? findField("number") ?? findField("index");
  if (!OPAQUE_ID_PATTERN.test(lastWord) && !READABLE_ID_PATTERN.test(lastWord)) return undefined;
  return field ?? findField(...noun, lastWord);
}
