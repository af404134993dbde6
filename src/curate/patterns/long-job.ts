import type { JobConfig } from "../../config/schema.js";
import { ConfigError } from "../../errors/input-error.js";
import { isEmpty } from "../../json/values.js";
import { JOB_ID_WORDS } from "../../language/input-names.js";
import { FAILED_STATE_PATTERN, RUNNING_STATE_PATTERN, SUCCEEDED_STATE_PATTERN } from "../../language/job-states.js";
import { singularizeLastWord } from "../../language/nouns.js";
import { LIFECYCLE_FIELD_PATTERN } from "../../language/record-fields.js";
import {
  BACKGROUND_JOB_NOUN_PATTERN,
  JOB_NOUN_PATTERN,
  JOB_RESULT_NOUN_PATTERN,
} from "../../language/resource-words.js";
import { hasMatch } from "../../language/word-list.js";
import { joinAsCamelCase, splitWords } from "../../language/words.js";
import type { Definitions } from "../../model/schema.js";
import type { Binding, Step } from "../../model/tool.js";
import { getMethodAndPath } from "../../plan/operations.js";
import { getPrimaryVariant } from "../../schema/variants.js";
import { type Action, getIdentifierKeys } from "../analysis/action.js";
import { isSameRecordType } from "../analysis/output.js";
import { filterArgumentsByRole, getIdentifierNames } from "../arguments/argument.js";
import { hasSingleStep, type ToolCandidate } from "../candidate.js";
import { canCallWithIdentifiersOnly } from "./merge.js";
import type { Pattern, PatternContext } from "./pattern.js";

const START_STEP_ID = "start";

type PollConfig = NonNullable<Step["poll"]>;

interface StatusOperation {
  candidate: ToolCandidate;
  /** Undefined if the spec declares no state field. */
  poll?: PollConfig;
}

/** Combines the start, status and result operations of a job into one tool that polls until completion. */
export const longJobPattern: Pattern = { kind: "addition", order: 30, transformCandidates: addJobPolling };

function addJobPolling(candidates: ToolCandidate[], context: PatternContext): ToolCandidate[] {
  const statusOperations = context.actions.flatMap((action): StatusOperation[] => {
    if (action.effect !== "read" || action.isList || getIdentifierKeys(action).length === 0) return [];
    const poll = inferPollConfig(action, context.definitions);
    const candidate = (poll || isBackgroundJob(action)) && context.getSingleCandidate(action);
    return candidate && canCallWithIdentifiersOnly(candidate) ? [{ candidate, poll }] : [];
  });
  const backgroundJobs = statusOperations.map(({ candidate }) => candidate.actions[0]).filter(isBackgroundJob);
  return candidates.map((candidate) => {
    const [startAction] = candidate.actions;
    if (startAction.job && hasSingleStep(candidate)) return addConfiguredPolling(candidate, startAction.job, context);
    if (candidate.effect === "read") return candidate;
    const statusActions = backgroundJobs.filter((statusAction) => isReachable(startAction, statusAction));
    const uniqueStatusAction = statusActions.length === 1 ? statusActions[0] : undefined;
    for (const status of hasSingleStep(candidate) && startAction.job !== false ? statusOperations : []) {
      const [statusAction] = status.candidate.actions;
      const jobIdBinding = status.poll && inferJobIdBinding(startAction, status, statusAction === uniqueStatusAction);
      if (jobIdBinding) return addPollingSteps(candidate, status, jobIdBinding, context);
    }
    return uniqueStatusAction ? linkStatusTool(candidate, uniqueStatusAction) : candidate;
  });
}

function isBackgroundJob({ resourcePath, resource, isItem }: Action): boolean {
  if (!isItem && !/^stat(us|e)$/.test(resource.noun.at(-1) ?? "")) return false;
  return BACKGROUND_JOB_NOUN_PATTERN.test((isItem ? resource : resourcePath.at(-2))?.noun.at(-1) ?? "");
}

/** Sets `continueWith`, so that a 202 response that cannot be polled refers to the status tool. */
function linkStatusTool(candidate: ToolCandidate, statusAction: Action): ToolCandidate {
  const operations = candidate.actions.map(({ operation }) => operation);
  const startIds = operations.filter(({ output }) => output.outcome !== "created").map(({ id }) => id);
  const continueWith = statusAction.operation.id;
  const steps = candidate.steps.map((step) => (startIds.includes(step.operation) ? { ...step, continueWith } : step));
  return { ...candidate, steps };
}

function inferPollConfig(action: Action, definitions: Definitions): PollConfig | undefined {
  const { output } = action;
  const field = Object.keys(output.fields).find((name) => LIFECYCLE_FIELD_PATTERN.test(name));
  if (field === undefined) return undefined;
  const { type, enum: enumValues = [] } = getPrimaryVariant(output.fields[field], definitions);
  const filterStates = (pattern: RegExp) => enumValues.filter((value) => pattern.test(String(value)));
  const [succeeded, failed] = [filterStates(SUCCEEDED_STATE_PATTERN), filterStates(FAILED_STATE_PATTERN)];
  const isJob =
    enumValues.length > 0
      ? succeeded.length > 0 && failed.length > 0 && filterStates(RUNNING_STATE_PATTERN).length > 0
      : type === "string" && isBackgroundJob(action);
  return isJob ? { path: [...output.wrapper, field], succeeded, failed } : undefined;
}

/** Whether the path of `statusAction` can be built from the identifiers of `startAction` and the job ID. */
function isReachable(startAction: Action, statusAction: Action): boolean {
  const jobIndex = statusAction.segments.findLastIndex(({ ids }) => ids.length > 0);
  const ancestors = statusAction.resourcePath.slice(0, jobIndex);
  const hasSameAncestors = ancestors.every((ancestor, index) => startAction.resourcePath[index] === ancestor);
  return hasSameAncestors && getIdentifierKeys(statusAction).length - 1 <= getIdentifierKeys(startAction).length;
}

/**
 * Infers where the response of `startAction` holds the job ID. Returns undefined if the spec has no evidence of a job.
 * `isOnlyJobType` is true if a 202 cannot refer to another job resource.
 */
function inferJobIdBinding(startAction: Action, status: StatusOperation, isOnlyJobType: boolean): Binding | undefined {
  const { operation, output } = startAction;
  const [statusAction] = status.candidate.actions;
  const idArgument = filterArgumentsByRole(status.candidate, "identifier").at(-1);
  const jobResource = idArgument?.link?.resource;
  const isJobResource = startAction.resource === jobResource;
  if (!jobResource || !isReachable(startAction, statusAction) || (isJobResource && startAction.isItem))
    return undefined;
  const isAccepted = operation.output.outcome === "accepted";
  const isJobLike = hasMatch([jobResource.noun, jobResource.segment.words].map(singularizeLastWord), JOB_NOUN_PATTERN);
  const hasStates = !isEmpty(status.poll?.succeeded);
  if (!isAccepted && !(isJobLike && hasStates && /^(submit|replace|remove)$/.test(operation.form))) return undefined;

  const findField = (words: string[]): string | undefined =>
    Object.keys(output.fields).find((name) => splitWords(name).join() === words.join());
  const idWord = splitWords(idArgument.name).at(-1) ?? "";
  const idWords = JOB_ID_WORDS.includes(idWord) ? [idWord, ...JOB_ID_WORDS] : JOB_ID_WORDS;
  const idNames = idWords.map((word) => [...jobResource.noun, word]);
  const hasSameOutput = isSameRecordType(output, statusAction.output);
  const field =
    idNames.map(findField).find(Boolean) ??
    (hasSameOutput || (isAccepted && isJobResource) ? findField([idWord]) : undefined);
  const createBinding = (name: string): Binding => ({ step: START_STEP_ID, path: [...output.wrapper, name] });
  if (field !== undefined && (isAccepted || hasSameOutput)) return createBinding(field);
  if (!isAccepted) return undefined;
  if (isJobResource) return { step: START_STEP_ID, location: true };
  if (!isOnlyJobType || !(isEmpty(output.fields) || operation.output.headers?.includes("location"))) return undefined;
  // The spec does not declare the ID's location, so the step tries job-specific field names, then the Location header.
  const [words = []] = idNames;
  const bindings = [words.join("_"), joinAsCamelCase(words)].map(createBinding);
  const collection = /([^/]+)\/\{[^}]*\}\/?$/.exec(getMethodAndPath(statusAction.operation).path)?.[1];
  return { first: collection ? [...bindings, { step: START_STEP_ID, location: collection }] : bindings };
}

function addConfiguredPolling(candidate: ToolCandidate, jobConfig: JobConfig, context: PatternContext): ToolCandidate {
  const statusAction = context.actions.find(({ operation }) => operation.id === jobConfig.status);
  const statusCandidate = statusAction && context.getSingleCandidate(statusAction);
  // The status operation may be excluded in mcpgen.yaml.
  if (!statusAction || !statusCandidate) return candidate;
  const idCount = getIdentifierKeys(statusAction).length;
  const hasIdentifiers = idCount > 0 && idCount - 1 <= getIdentifierNames(candidate).length;
  if (statusAction.effect !== "read" || !hasIdentifiers || !canCallWithIdentifiersOnly(statusCandidate)) {
    throw new ConfigError(
      ["sources", candidate.source.catalog.name, "operations"],
      `job.status: ${jobConfig.status} must be a read operation that requires only the job ID, as its last path parameter, and path parameters of ${candidate.actions[0].operation.id}.`,
    );
  }
  const inferredPoll = inferPollConfig(statusAction, context.definitions);
  const poll = {
    path: jobConfig.state?.split(".") ?? inferredPoll?.path ?? ["status"],
    succeeded: jobConfig.succeeded ?? inferredPoll?.succeeded ?? [],
    failed: jobConfig.failed ?? inferredPoll?.failed ?? [],
  };
  const path = jobConfig.id ? jobConfig.id.split(".") : undefined;
  const jobIdBinding: Binding = path ? { step: START_STEP_ID, path } : { step: START_STEP_ID, location: true };
  return addPollingSteps(candidate, { candidate: statusCandidate, poll }, jobIdBinding, context);
}

function addPollingSteps(
  candidate: ToolCandidate,
  status: StatusOperation,
  jobIdBinding: Binding,
  { getSingleCandidate }: PatternContext,
): ToolCandidate {
  const [statusAction] = status.candidate.actions;
  const identifierArguments = getIdentifierNames(candidate);
  const createStep = ({ actions: [action] }: ToolCandidate): Step => {
    const keys = getIdentifierKeys(action);
    const input = keys.map(
      (key, index) => [key, index === keys.length - 1 ? jobIdBinding : (identifierArguments[index] as string)] as const,
    );
    return { operation: action.operation.id, input: Object.fromEntries(input) };
  };
  const jobResource = filterArgumentsByRole(status.candidate, "identifier").at(-1)?.link?.resource;
  const resultCandidate = candidate.source.actions
    .filter(({ resource, effect, isItem }) => resource.parent === jobResource && effect === "read" && !isItem)
    .filter(({ resource }) => JOB_RESULT_NOUN_PATTERN.test(resource.noun.at(-1) ?? ""))
    .filter((action) => getIdentifierKeys(action).length === getIdentifierKeys(statusAction).length)
    .flatMap((action) => getSingleCandidate(action) ?? [])
    .find((childCandidate) => canCallWithIdentifiersOnly(childCandidate) && !childCandidate.actions[0].isList);
  const steps = [
    { ...(candidate.steps[0] as Step), id: START_STEP_ID },
    { ...createStep(status.candidate), id: "job", poll: status.poll, continueWith: statusAction.operation.id },
    ...(resultCandidate ? [{ ...createStep(resultCandidate), after: ["job"] }] : []),
  ];
  const returns = `Waits for the job and returns its ${resultCandidate ? "result" : "final state"}, or a handle if it takes long.`;
  return linkStatusTool({ ...candidate, steps, descriptionOverrides: { returns } }, statusAction);
}
