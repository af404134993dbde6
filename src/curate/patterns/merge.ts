import { deduplicate } from "../../json/values.js";
import type { Definitions } from "../../model/schema.js";
import { getPrimaryVariant } from "../../schema/variants.js";
import { getIdentifierKeys } from "../analysis/action.js";
import { isSameRecordType } from "../analysis/output.js";
import { type Argument, filterArgumentsByRole, getIdentifierNames, renameArguments } from "../arguments/argument.js";
import type { ToolCandidate } from "../candidate.js";

/** The limit on arguments that apply to only some operations of a merged tool. */
const MAX_PARTIAL_ARGUMENTS = 6;

/** Whether same-named arguments of `members` have the same type, enum and default, and few are member-specific. */
export function canMerge(members: ToolCandidate[], definitions: Definitions): boolean {
  const argumentsByName = Map.groupBy(
    members.flatMap((member) => filterArgumentsByRole(member, "identifier", "option", "field", "dispatch")),
    ({ name }) => name,
  );
  const getSignature = ({ schema, role }: Argument): string => {
    const { type, enum: values, default: defaultValue = null } = getPrimaryVariant(schema, definitions);
    return role === "identifier" ? role : JSON.stringify([type, values?.toSorted(), defaultValue]);
  };
  const groups = [...argumentsByName.values()];
  const partialGroups = groups.filter((group) => group.length < members.length && group[0]?.role !== "identifier");
  return (
    partialGroups.length <= MAX_PARTIAL_ARGUMENTS &&
    groups.every((group) => deduplicate(group.map(getSignature)).length === 1)
  );
}

/** `labels[i]` describes when `members[i]` runs. It appears in the description of member-specific arguments. */
export function mergeCandidates(members: ToolCandidate[], labels: string[]): ToolCandidate {
  const [firstMember] = members as [ToolCandidate];
  const occurrences = members.flatMap((member, index) => member.args.map((argument) => ({ argument, index })));
  const args = [...Map.groupBy(occurrences, ({ argument }) => argument.name).values()].map((group): Argument => {
    const variants = group.map(({ argument }) => argument);
    const argument = variants.find(({ role }) => role !== "paging") ?? (variants[0] as Argument);
    const isRequired = variants.every(({ required }) => required);
    if (group.length === members.length) return { ...argument, required: isRequired };
    const condition = group.map(({ index }) => labels[index]).join(" or ");
    const note = `${isRequired ? "Required, and only" : "Only"} ${condition}.`;
    return { ...argument, note: argument.role === "identifier" ? argument.note : note, required: false };
  });
  return {
    ...firstMember,
    args,
    actions: members.flatMap(({ actions }) => actions) as ToolCandidate["actions"],
    steps: members.flatMap(({ steps }) => steps),
    wrapperNames: deduplicate(members.flatMap(({ wrapperNames }) => wrapperNames)).filter((name) =>
      args.every((argument) => argument.name !== name),
    ),
    descriptionNotes: deduplicate(members.flatMap(({ descriptionNotes }) => descriptionNotes)),
  };
}

/** Renames the leading identifiers of `candidate` to those of `reference`, because specs name IDs inconsistently. */
export function alignIdentifiers(candidate: ToolCandidate, reference: ToolCandidate): ToolCandidate {
  const referenceNames = getIdentifierNames(reference);
  const identifiers = filterArgumentsByRole(candidate, "identifier").slice(0, referenceNames.length);
  const renames = new Map(identifiers.map(({ name }, index) => [name, referenceNames[index] as string]));
  for (const argument of candidate.args) {
    const isCollision = !identifiers.includes(argument) && referenceNames.includes(argument.name);
    if (isCollision) renames.set(argument.name, `own_${argument.name}`);
  }
  return renameArguments(candidate, renames);
}

export function canCallWithIdentifiersOnly(candidate: ToolCandidate): boolean {
  return candidate.args.every(({ required, role }) => !required || role === "identifier");
}

export function hasSameScopeAndRecordType({ actions: [a] }: ToolCandidate, { actions: [b] }: ToolCandidate): boolean {
  return getIdentifierKeys(a).length === getIdentifierKeys(b).length && isSameRecordType(a.output, b.output);
}
