import MiniSearch from "minisearch";
import { omitUpdateCaveat } from "../../language/update-caveats.js";
import { isCustomTool, type RegisteredTool } from "../registered-tool.js";
import { MAX_ACTION_SCORE, scoreActionMatch, type ToolAction } from "./action-score.js";
import type { SearchQuery } from "./query.js";
import { getActionKinds } from "./synonyms.js";
import { extractTerms, getHeadNoun } from "./terms.js";

const FIELD_WEIGHTS = { name: 2, description: 1, keywords: 0.7, includes: 0.9, args: 0.3 };
const BM25_PARAMETERS = { k: 1.2, b: 0.4, d: 0.5 };
const MULTIPLIERS = { sameObject: 1.35, targetTerm: 1.4, deprecated: 0.6 };
/** The first tool gets the full bonus, and the tool at `HALF_BONUS_RANK` gets half of it. */
const MAX_RANK_BONUS = 0.25;
const HALF_BONUS_RANK = 15;
const MIN_FUZZY_TERM_LENGTH = 6;
/** A prefix of the description that is long enough to contain its first word. */
const DESCRIPTION_VERB_CHARS = 20;
const MIN_ACRONYM_EXPANSION_COUNT = 4;
/** Queries often omit "my", so a name with that term is penalized less. */
const IMPLIED_MY_WEIGHT = 0.4;
const COVERAGE_PER_TERM_WEIGHT = 1.4;
const COVERAGE_SMOOTHING = 0.5;
const BASE_COVERAGE = 0.4;

interface SearchHit {
  id: number;
  score: number;
}

/** Features precomputed from a tool's name and the first word of its description. */
interface ToolFeatures extends ToolAction {
  objectTerms: string[];
  /** The unstemmed words of the name after the verb, and their initials. */
  nameWords: string[];
  initials: string;
  headNoun?: string;
  /** The score multiplier for the tool's rank and deprecation status. */
  rankWeight: number;
}

/** Ranks tools for a query by term relevance, weighted by how well their action and object match. */
export class ToolRanker {
  private readonly index = new MiniSearch({
    fields: Object.keys(FIELD_WEIGHTS),
    tokenize: extractTerms,
    processTerm: (term) => term,
  });

  private readonly nouns: Set<string | undefined>;
  private readonly stems: Set<string>;
  private readonly toolFeatures: ToolFeatures[];
  /** Caches only the terms that match a tool, so that callers cannot grow the cache without bound. */
  private readonly hitsByTerm = new Map<string, SearchHit[]>();

  constructor(private readonly tools: RegisteredTool[]) {
    this.nouns = new Set(tools.flatMap(({ name }) => name.split("_").slice(1).map(getHeadNoun)));
    this.toolFeatures = tools.map(extractFeatures);
    this.stems = new Set(this.toolFeatures.flatMap(({ verb, objectTerms }) => [verb, ...objectTerms]));
    this.index.addAll(
      tools.map((tool, id) => {
        const { name, description, keywords, inputSchema } = tool;
        const argumentEntries = Object.entries(inputSchema.properties);
        const enumValues = argumentEntries.flatMap(([, schema]) => (schema.items ?? schema).enum ?? []);
        const steps = isCustomTool(tool) ? [] : tool.steps;
        return {
          id,
          name,
          description: `${omitUpdateCaveat(description.does)} ${description.when ?? ""}`,
          keywords,
          includes: steps.flatMap(({ include }) => include ?? []).join(" "),
          args: [...argumentEntries.map(([argument]) => argument), ...enumValues, description.returns].join(" "),
        };
      }),
    );
  }

  rankTools(query: SearchQuery, limit: number): RegisteredTool[] {
    // "Protect branch" starts with a verb, whereas "branch protection" starts with a noun that occurs in tool names.
    const { firstWord, verb = "", isQuestion } = query;
    const isVerb = !isQuestion && !/(s|ed|ing)$/.test(firstWord) && !this.nouns.has(firstWord) && this.stems.has(verb);
    // `query` is mutated, since copies would have different V8 hidden classes and slow down the scoring loop.
    query.isCommand ||= isVerb;
    for (const term of query.acronyms.flatMap((acronym) => this.expandAcronym(acronym))) query.termWeights.set(term, 1);
    const scores = new Float64Array(this.tools.length);
    for (const [term, weight] of query.termWeights) addScores(scores, this.findHits(term, weight), weight);
    return selectTopHits(scores, this.toolFeatures, query, limit).map(({ id }) => this.tools[id] as RegisteredTool);
  }

  /** Each term is searched separately, since MiniSearch multiplies a score by the number of matching terms. */
  private findHits(term: string, weight: number): SearchHit[] {
    const options = { tokenize: () => [term], boost: FIELD_WEIGHTS, bm25: BM25_PARAMETERS };
    const searchIndex = (maxEditDistance?: number): SearchHit[] =>
      this.index.search(term, { ...options, fuzzy: maxEditDistance }).map(({ id, score }) => ({ id, score }));
    const exactHits = this.hitsByTerm.get(term) ?? searchIndex();
    if (exactHits.length > 0) this.hitsByTerm.set(term, exactHits);
    const isTypo = exactHits.length === 0 && term.length >= MIN_FUZZY_TERM_LENGTH && weight >= 1;
    return isTypo ? searchIndex(1) : exactHits;
  }

  /** Returns the most frequent expansion of `acronym` in tool names, unless it is itself a word in those names. */
  private expandAcronym(acronym: string): string[] {
    const expansions = this.toolFeatures
      .filter(({ initials }) => initials.includes(acronym))
      .flatMap(({ nameWords }) => nameWords.map((_, index) => nameWords.slice(index, index + acronym.length)))
      .filter((words) => words.map((word) => word[0]).join("") === acronym)
      .map((words) => words.join(" "));
    const [topGroup = []] = [...Map.groupBy(expansions, String).values()].sort((a, b) => b.length - a.length);
    const wordCount = this.toolFeatures.filter(({ nameWords }) => nameWords.includes(acronym)).length;
    if (topGroup.length < MIN_ACRONYM_EXPANSION_COUNT || wordCount >= topGroup.length / 2) return [];
    return extractTerms(topGroup[0] ?? "");
  }
}

function addScores(scores: Float64Array, hits: SearchHit[], weight: number): void {
  for (const { id, score } of hits) scores[id] = (scores[id] as number) + score * weight;
}

/** Returns the `limit` highest-scoring hits in descending order. Ties are broken by tool rank. */
function selectTopHits(scores: Float64Array, features: ToolFeatures[], query: SearchQuery, limit: number): SearchHit[] {
  const topHits: SearchHit[] = [];
  let minScore = 0;
  for (let id = 0; id < scores.length; id++) {
    const termScore = scores[id] as number;
    if (termScore <= 0) continue;
    const score = termScore * computeScoreMultiplier(features[id] as ToolFeatures, query, minScore / termScore);
    if (score <= minScore) continue;
    topHits.splice(topHits.findLastIndex((hit) => hit.score >= score) + 1, 0, { id, score });
    if (topHits.length >= limit) minScore = (topHits[limit - 1] as SearchHit).score;
  }
  return topHits.slice(0, limit);
}

function extractFeatures({ name, effect, description, deprecated }: RegisteredTool, rankIndex: number): ToolFeatures {
  const [verb = "", ...objectTerms] = extractTerms(name);
  const nameWords = name.split("_").slice(1);
  return {
    nameWords,
    initials: nameWords.map((word) => word[0]).join(""),
    effect,
    verb,
    actionKinds: getActionKinds(verb),
    objectTerms,
    headNoun: getHeadNoun(name.replace(/_by_.*/, "")),
    descriptionVerb: extractTerms(description.does.slice(0, DESCRIPTION_VERB_CHARS))[0],
    rankWeight: (1 + MAX_RANK_BONUS / (1 + rankIndex / HALF_BONUS_RANK)) * (deprecated ? MULTIPLIERS.deprecated : 1),
  };
}

/** Returns 0 early if the result cannot exceed `minMultiplier`, which is the case for most tools. */
function computeScoreMultiplier(toolFeatures: ToolFeatures, query: SearchQuery, minMultiplier: number): number {
  const { objectTerms, headNoun, rankWeight } = toolFeatures;
  const isSameObject = query.objectNoun !== undefined && headNoun === query.objectNoun;
  const hasTargetTerm =
    query.targetTerms.length > 0 && objectTerms.includes(query.targetTerms.at(-1) as string) && objectTerms.length > 1;
  const baseMultiplier =
    (isSameObject ? MULTIPLIERS.sameObject : 1) * (hasTargetTerm ? MULTIPLIERS.targetTerm : 1) * rankWeight;
  if (baseMultiplier * MAX_ACTION_SCORE * (BASE_COVERAGE + 1) < minMultiplier) return 0;
  // A name term that is missing from `query` indicates a more specific tool than requested.
  let matchedTermWeight = 0;
  for (const term of objectTerms) {
    const weight = query.termWeights.get(term) ?? (term === "my" ? IMPLIED_MY_WEIGHT : 0);
    matchedTermWeight += Math.min(1, weight * COVERAGE_PER_TERM_WEIGHT);
  }
  const coverage = (matchedTermWeight + COVERAGE_SMOOTHING) / (objectTerms.length + COVERAGE_SMOOTHING);
  return baseMultiplier * scoreActionMatch(toolFeatures, query) * (BASE_COVERAGE + coverage);
}
