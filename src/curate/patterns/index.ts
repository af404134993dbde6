import type { Action } from "../analysis/action.js";
import type { Analysis } from "../analysis/index.js";
import { freeName, renamed } from "../arguments/argument.js";
import { type Draft, type Pattern, type PatternContext, singleDraft } from "../draft.js";
import { withKeptNames } from "../pins/argument-names.js";
import { keepGrouping, membersOf } from "../pins/grouping.js";
import type { Kept } from "../pins/kept.js";
import { byName } from "./by-name.js";
import { byStatedName } from "./by-stated-name.js";
import { details } from "./details.js";
import { find } from "./find.js";
import { longJob } from "./long-job.js";
import { related } from "./related.js";
import { scopes } from "./scopes.js";
import { toggle } from "./toggle.js";
import { variants } from "./variants.js";
import { withChildren } from "./with-children.js";

/** These make one tool of several. */
const MERGES = [variants, find, scopes, toggle];
/** These add steps to a tool. */
const ADDITIONS = [details, withChildren, longJob, byName];

/** A source that states its meaning has each task as one operation already. */
const STATED_ADDITIONS = [related, byStatedName];

/** Tasks made of these operations and no others. A separate one keeps a tool to itself, as does one that was always deprecated. */
export function draftTools(
  source: Analysis,
  actions: Action[],
  isSeparate: (action: Action) => boolean,
  kept: Kept,
): Draft[] {
  const isAlone = (action: Action): boolean =>
    isSeparate(action) || (action.operation.deprecated === true && !kept.isComposed(action));
  const singles = new Map(
    actions.filter((action) => !isAlone(action)).map((action) => [action, keptDraft(action, source, kept)]),
  );
  const context: PatternContext = {
    definitions: source.catalog.definitions,
    single: (action) => singles.get(action),
    kept,
  };
  const apply = (patterns: Pattern[], drafts: Draft[]): Draft[] =>
    patterns.reduce((left, pattern) => pattern(left, context), drafts);
  const grouped = keepGrouping([...singles.values()], (drafts) => apply(source.isStated ? [] : MERGES, drafts), kept);
  const tasks = apply(
    source.isStated ? STATED_ADDITIONS : ADDITIONS,
    grouped.map((draft) => ({ ...draft, members: membersOf(draft) })),
  );
  const order = new Map(actions.map((action, index) => [action, index]));
  const position = ({ actions: [first] }: Draft): number => order.get(first) ?? 0;
  const alone = actions.filter(isAlone).map((action) => keptDraft(action, source, kept));
  return [...tasks.map((draft) => withKeptLookup(draft, kept)).sort((a, b) => position(a) - position(b)), ...alone];
}

export function keptDraft(action: Action, source: Analysis, kept: Kept): Draft {
  return withKeptNames(singleDraft(action, source), kept.operation(action));
}

function withKeptLookup(draft: Draft, kept: Kept): Draft {
  const name = draft.steps.find(({ match }) => match)?.match?.argument;
  const pinned = kept.toolOf(draft.actions[0])?.lookup;
  return name && pinned && !draft.source.isStated && freeName(draft, pinned) === pinned
    ? renamed(draft, new Map([[name, pinned]]))
    : draft;
}
