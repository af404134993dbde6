import { CREATE_OR_ADD_PATTERN, PARENT_CREATION_VERB_PATTERN } from "../../language/action-verbs.js";
import { LINE_ITEM_NOUN_PATTERN } from "../../language/resource-words.js";
import type { Schema } from "../../model/schema.js";
import type { Step } from "../../model/tool.js";
import { getIdentifierKeys, getPayloadInput } from "../analysis/action.js";
import { filterArgumentsByRole, hasArgument } from "../arguments/argument.js";
import { hasSingleStep, type ToolCandidate } from "../candidate.js";
import { alignIdentifiers } from "./merge.js";
import type { Pattern, PatternContext } from "./pattern.js";

const PARENT_STEP_ID = "parent";

/** Creating an order and adding each of its lines becomes `create_order(…, lines)`. */
export const lineItemsPattern: Pattern = { kind: "addition", order: 20, transformCandidates: addLineItemCreation };

function addLineItemCreation(candidates: ToolCandidate[], context: PatternContext): ToolCandidate[] {
  const addItemActions = context.actions.filter(
    ({ verb, effect, resource, isItem }) =>
      CREATE_OR_ADD_PATTERN.test(verb) &&
      effect === "write" &&
      !isItem &&
      LINE_ITEM_NOUN_PATTERN.test(resource.noun.at(-1) ?? ""),
  );
  return candidates.map((candidate) => {
    const [action] = candidate.actions;
    const isCreation =
      PARENT_CREATION_VERB_PATTERN.test(candidate.verb) && action.operation.form === "submit" && !action.isItem;
    if (!isCreation || candidate.effect !== "write" || !hasSingleStep(candidate)) return candidate;
    const addItemAction = addItemActions.find(
      (childAction) =>
        childAction.resource.parent === action.resource &&
        getIdentifierKeys(childAction).length === getIdentifierKeys(action).length + 1,
    );
    const childCandidate = addItemAction && context.getSingleCandidate(addItemAction);
    return (childCandidate && addLineItemStep(candidate, alignIdentifiers(childCandidate, candidate))) ?? candidate;
  });
}

function addLineItemStep(candidate: ToolCandidate, child: ToolCandidate): ToolCandidate | undefined {
  const [addItemAction] = child.actions;
  const { output } = candidate.actions[0];
  const parentId = filterArgumentsByRole(child, "identifier").at(-1);
  const field = parentId?.link?.field ?? (/id$/i.test(parentId?.name ?? "") ? "id" : "");
  const payload = getPayloadInput(addItemAction);
  const name = addItemAction.resource.segment.words.join("_");
  const hasRequiredOptions = filterArgumentsByRole(child, "option").some(({ required }) => required);
  if (!payload || hasRequiredOptions || !Object.hasOwn(output.fields, field) || hasArgument(candidate, name))
    return undefined;

  const [childStep] = child.steps as [Step];
  const identifierBindings = getIdentifierKeys(addItemAction).map((key) => {
    const binding = childStep.input[key];
    return [key, binding === parentId?.name ? { step: PARENT_STEP_ID, path: [...output.wrapper, field] } : binding];
  });
  const step: Step = {
    operation: childStep.operation,
    input: { ...Object.fromEntries(identifierBindings), [payload.key]: name },
    when: { given: [name] },
    each: name,
    include: name,
  };
  const schema: Schema = { type: "array", items: payload.schema };
  const note = "Added one by one after it is created.";
  return {
    ...candidate,
    args: [...candidate.args, { name, schema, required: false, role: "field", note }],
    steps: [{ ...(candidate.steps[0] as Step), id: PARENT_STEP_ID }, step],
    includedActions: [addItemAction],
  };
}
