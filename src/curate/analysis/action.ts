import type { JobConfig, UpdateStyle } from "../../config/schema.js";
import { addIndefiniteArticle, getNounKey, parseNounKey } from "../../language/nouns.js";
import { type Phrase, parseSentence } from "../../language/phrase.js";
import { extractSentences, stripMarkup } from "../../language/sentences.js";
import type { Effect } from "../../model/access.js";
import type { Input } from "../../model/catalog.js";
import type { Envelope } from "../../model/http.js";
import type { Paging } from "../../model/plan.js";
import type { Definitions, Schema } from "../../model/schema.js";
import { getMethodAndPath } from "../../plan/operations.js";
import { isIdField } from "../../schema/summary-fields.js";
import { getSchemaProperties } from "../../schema/variants.js";
import type { OutputShape } from "./output.js";
import type { ParsedRoute, ResourceSegment } from "./route.js";

/** Later sentences of a description often cover other topics. */
const OPENING_SENTENCE_COUNT = 4;
const MAX_FIRST_SENTENCE_CHARS = 400;

/** A resource type at one route of the API, such as the comments of an issue. */
export interface Resource {
  key: string;
  segment: ResourceSegment;
  parent?: Resource;
  /** At least one route addresses its records by identifier. */
  hasItems: boolean;
  /** The singular noun, such as "pull request". */
  noun: string[];
  /** `noun` plus the qualifiers that make it unique, such as "issue comment". */
  title: string[];
  /** An alternative route to the records of `parent`, such as the latest release. */
  isView?: boolean;
  actions: Action[];
  /** Includes the operations of descendant resources. */
  operationCount: number;
}

/** An operation with the results of its analysis. */
export interface Action extends ParsedRoute {
  resource: Resource;
  /** The resource for each element of `segments`. */
  resourcePath: Resource[];
  verb: string;
  /** The words that follow `verb` in the tool name. */
  object: string[];
  effect: Effect;
  output: OutputShape;
  envelope?: Envelope;
  paging?: Paging;
  lenientInputs?: string[];
  /** Holds the detected paging while `isList` is false. */
  unusedPaging?: Paging;
  reader?: RecordReader;
  /** `hasNoEnvelope`, `updateStyle` and `job` come from mcpgen.yaml. */
  hasNoEnvelope?: boolean;
  updateStyle?: UpdateStyle;
  job?: JobConfig | false;
  /** The response is declared or inferred to be a list. */
  isList: boolean;
  /** The route ends in an identifier. */
  isItem: boolean;
  /** The number of operations whose route starts with this route. */
  subtreeSize: number;
  /** An equivalent operation exists at another route. */
  isDuplicate?: boolean;
}

/** The read operation that returns the record written by an update. */
export interface RecordReader {
  action: Action;
  /** Maps each input key of `action` to the path of the update input that supplies its value. */
  input: Record<string, string[]>;
  /** The path of the record in the update's request body. Empty if the record is not wrapped. */
  path: string[];
}

export function createResource(key: string, segment: ResourceSegment, noun: string[], parent?: Resource): Resource {
  return { key, segment, parent, hasItems: false, noun, title: noun, actions: [], operationCount: 0 };
}

/** Returns the nearest ancestor resource that has identifiers or represents the current user. */
export function findOwnerResource({ resourcePath, segments }: Action): Resource | undefined {
  return resourcePath.findLast((_, index) => {
    const segment = index < segments.length - 1 ? segments[index] : undefined;
    return segment && !segment.isImplied && (segment.isSelf || segment.ids.length > 0);
  });
}

/** Returns the elements of `action.resourcePath` that follow the owning resource. */
export function getResourcesBelowOwner(action: Action): Resource[] {
  const ownerResource = findOwnerResource(action);
  return action.resourcePath.slice(ownerResource ? action.resourcePath.indexOf(ownerResource) + 1 : 0);
}

export function getBaseResource(resource: Resource): Resource {
  return resource.isView && resource.parent ? resource.parent : resource;
}

/** Returns the noun phrase for one record in a tool description, such as "an issue". */
export function describeSingleRecord({ noun, segment }: Resource): string {
  return segment.isSelf ? "the current user" : addIndefiniteArticle(noun.join(" "));
}

/** Returns the verb from the route, falling back to the summary and then the operationId. */
export function getLeadingVerb({ command, summary, label }: ParsedRoute): string | undefined {
  return command?.verb ?? summary.verb ?? label.verb;
}

/** Returns the words that follow the route's verb, falling back to the resource noun. */
export function getSubjectWords({ command, resource }: Action): string[] {
  return command?.trailingWords.length ? command.trailingWords : resource.noun;
}

export function getIdentifierKeys({ operation }: ParsedRoute): string[] {
  return operation.inputs.filter(({ role }) => role === "identifier").map(({ key }) => key);
}

export function getAncestorResources({ parent }: Resource): Resource[] {
  return parent ? [parent, ...getAncestorResources(parent)] : [];
}

export function getPayloadInput({ operation }: ParsedRoute): Input | undefined {
  return operation.inputs.find(({ role }) => role === "payload");
}

export function getPayloadFields(route: ParsedRoute, definitions: Definitions): Record<string, Schema> {
  return getSchemaProperties(getPayloadInput(route)?.schema, definitions);
}

export function getOpeningText({ operation }: ParsedRoute): string {
  return `${operation.summary ?? ""} ${extractSentences(operation.description).slice(0, OPENING_SENTENCE_COUNT).join(" ")}`;
}

/** Parses the first sentence of the description, even if `extractSentences` would filter it out. */
export function parseDescriptionPhrase({ operation }: ParsedRoute): Phrase {
  return parseSentence(
    stripMarkup(operation.description?.slice(0, MAX_FIRST_SENTENCE_CHARS) ?? "").split(/(?<=\.)\s/)[0],
  );
}

/** Returns the response fields that are named after the resource plus "id", such as `loanId` for a loan. */
export function findResourceIdFields({ output, resource }: Action): string[] {
  const idFieldKeys = [resource.noun, resource.noun.slice(-1)].map((noun) => getNounKey([...noun, "id"]));
  return Object.keys(output.fields).filter((name) => /id$/i.test(name) && idFieldKeys.includes(parseNounKey(name)));
}

/** Whether the response is a single record with an id. */
export function hasRecordId({ output }: Action): boolean {
  return !output.items && Object.keys(output.fields).some(isIdField);
}

export function isCollectionList({ isList, isItem }: Action): boolean {
  return isList && !isItem;
}

/** Whether the method is PUT, PATCH or DELETE, which implies that the path addresses a stored resource. */
export function hasModifyingMethod({ operation }: Action): boolean {
  return /^(replace|patch|remove)$/.test(operation.form);
}

export function hasSamePath(a: Action, b: Action): boolean {
  return getMethodAndPath(a.operation).path === getMethodAndPath(b.operation).path;
}
