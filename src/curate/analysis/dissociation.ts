import {
  ACCESS_NOUN_PATTERN,
  ASSOCIATION_NOUN_PATTERN,
  ASSOCIATION_VERB_PATTERN,
  POSITION_FIELD_PATTERN,
  TOGGLE_NOUN_PATTERN,
} from "../../language/destructive-words.js";
import { singularizeLastWord } from "../../language/nouns.js";
import type { Definitions } from "../../model/schema.js";
import { getObjectSchema } from "../../schema/variants.js";
import {
  type Action,
  getLeadingVerb,
  getPayloadFields,
  getPayloadInput,
  getSubjectWords,
  hasSamePath,
} from "./action.js";

/** Whether `action` removes an association, such as a label but not an access right, that another operation restores. */
export function isReversibleDissociation(action: Action, definitions: Definitions): boolean {
  const { resource, summary, command, segments } = action;
  const headNoun = singularizeLastWord(getSubjectWords(action));
  const ownerSegments = command?.trailingWords.length ? segments : segments.slice(0, -1);
  const isAttached = ownerSegments.some(({ ids, isSelf }) => ids.length > 0 || isSelf);
  if (ACCESS_NOUN_PATTERN.test(headNoun) || !isAttached) return false;
  const inverseAction = resource.actions.find((candidate) => isInverseAction(candidate, action, headNoun));
  if (!inverseAction) return false;

  const verb = getLeadingVerb(action);
  const hasBodylessInverse = getPayloadInput(inverseAction) === undefined;
  if (ASSOCIATION_NOUN_PATTERN.test(headNoun))
    return verb !== "delete" || summary.words.includes("from") || hasBodylessInverse;
  // If the inverse needs no fields beyond those of the removal, the association has no data of its own.
  const removalFields = getRequestFieldNames(action, definitions);
  const hasNoExtraFields = getRequestFieldNames(inverseAction, definitions).every(
    (name) => removalFields.includes(name) || POSITION_FIELD_PATTERN.test(name),
  );
  return (
    verb === "remove" && hasNoExtraFields && (command !== undefined || hasBodylessInverse || removalFields.length > 0)
  );
}

function isInverseAction(candidate: Action, removal: Action, headNoun: string): boolean {
  const { form } = candidate.operation;
  const hasAddVerb = ASSOCIATION_VERB_PATTERN.test(getLeadingVerb(candidate) ?? "");
  const isToggleOn = form === "replace" && TOGGLE_NOUN_PATTERN.test(headNoun) && hasSamePath(candidate, removal);
  const getCommandNoun = ({ command }: Action): string => singularizeLastWord(command?.trailingWords);
  return form !== "remove" && (hasAddVerb || isToggleOn) && getCommandNoun(candidate) === getCommandNoun(removal);
}

/** Returns the payload's field names, unwrapping a payload whose only field is an object. */
function getRequestFieldNames(action: Action, definitions: Definitions): string[] {
  const fields = getPayloadFields(action, definitions);
  const [firstField, ...otherFields] = Object.values(fields);
  return Object.keys((otherFields.length === 0 && getObjectSchema(firstField, definitions)?.properties) || fields);
}
