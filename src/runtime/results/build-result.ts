import {
  deduplicate,
  getValueAtPath,
  isEmpty,
  isJsonObject,
  type JsonObject,
  omitIfEmpty,
  omitUndefined,
} from "../../json/values.js";
import type { Tool } from "../../model/tool.js";
import { mergeVisibility } from "../../plan/operations.js";
import { isMainStep } from "../../plan/steps.js";
import { evaluateBinding, type ToolArguments } from "../arguments/bindings.js";
import type { Backend, OperationDispatcher } from "../backend.js";
import { ToolError } from "../errors.js";
import type { SecretRegistry } from "../secrets.js";
import type { StepOutcome } from "../steps/outcome.js";
import { isAcceptedOnly, listOutcomeNotes } from "./outcome-notes.js";
import { type RedactionOptions, redactFields } from "./redact.js";
import { createToolResult, MAX_FILE_BYTES, type ToolResult } from "./result.js";
import { redactFile } from "./secrets/file.js";
import { getJsonLength, type Truncation, truncateJson } from "./truncate.js";
import { buildDataView, buildPageView, type ViewOptions } from "./view.js";

interface ResultContext {
  tool: Tool;
  args: ToolArguments;
  backend: Backend;
  secrets: SecretRegistry;
  dispatcher: OperationDispatcher;
  maxChars: number;
}

/** Reserved for `notes` and the top-level keys. */
const RESERVED_CHARS = 600;

/** Combines `outcomes` into one result of at most `context.maxChars` characters. */
export function buildToolResult(outcomes: StepOutcome[], context: ResultContext): ToolResult {
  const { tool, args, maxChars } = context;
  const mainOutcome = outcomes.findLast(({ step }) => isMainStep(step)) as StepOutcome;
  const includedOutcomes = outcomes.filter(({ step }) => step.include !== undefined);
  const fields = tool.controls?.fields === undefined ? undefined : (args[tool.controls.fields] as string[] | undefined);

  // Process the smallest outcomes first, so that larger ones can use the remaining budget.
  const sortedOutcomes = includedOutcomes.length === 0 ? [mainOutcome] : sortBySize([mainOutcome, ...includedOutcomes]);
  const views = new Map<StepOutcome, JsonObject>();
  let remainingChars = maxChars - RESERVED_CHARS;
  for (const [index, outcome] of sortedOutcomes.entries()) {
    const viewOptions = {
      maxChars: Math.floor(remainingChars / (sortedOutcomes.length - index)),
      fields: omitIfEmpty(selectPaths(outcome, includedOutcomes, fields ?? [])),
      redactionOptions: getRedactionOptions(outcome, context),
    };
    const jobView = outcome === mainOutcome ? buildMetadataView(collectJob(outcomes, mainOutcome), viewOptions) : {};
    viewOptions.maxChars -= getJsonLength(jobView);
    const isComposed = outcome === mainOutcome && tool.output !== undefined && !mainOutcome.isPending;
    const outcomeView = isComposed
      ? buildDataView(buildComposedOutput(outcomes, context), viewOptions)
      : buildOutcomeView(outcome, viewOptions);
    views.set(outcome, mergeViews(outcomeView, jobView));
    if (sortedOutcomes.length > 1)
      remainingChars -= getJsonLength(outcomeView) + getJsonLength(jobView) + (outcome.step.include?.length ?? 0) + 4;
  }

  const notes = [
    ...outcomes.flatMap((outcome) => listOutcomeNotes(outcome, views.get(outcome), outcomes, context.dispatcher)),
    ...listViewNotes([...views.values()], tool),
  ];
  const includedViews = includedOutcomes.map((outcome) => [outcome.step.include, views.get(outcome)]);
  const content = omitUndefined({
    ...views.get(mainOutcome),
    included: omitIfEmpty(Object.fromEntries(includedViews)),
    notes: omitIfEmpty(deduplicate(notes)),
  }) as JsonObject;
  if (!mainOutcome.response?.file) return createToolResult(content);
  const redactedPaths = new Set((content.hidden ?? []) as string[]);
  const file = redactFile(mainOutcome.response.file, getRedactionOptions(mainOutcome, context), redactedPaths);
  if (file === mainOutcome.response.file) return createToolResult(content, file);
  const fileSummary = { ...(content.file as JsonObject), bytes: file.bytes.length };
  return createToolResult({ ...content, file: fileSummary, hidden: [...redactedPaths].slice(0, 10) }, file);
}

function sortBySize(outcomes: StepOutcome[]): StepOutcome[] {
  const sizedOutcomes = outcomes.map((outcome) => ({ outcome, size: getJsonLength(outcome.value ?? null) }));
  return sizedOutcomes.sort((a, b) => a.size - b.size).map(({ outcome }) => outcome);
}

function buildComposedOutput(outcomes: StepOutcome[], { tool, args }: ResultContext): JsonObject {
  const results = new Map(outcomes.map((outcome) => [outcome.step.id ?? "", outcome]));
  return (evaluateBinding(tool.output ?? { value: null }, args, results) ?? null) as JsonObject;
}

function buildOutcomeView(outcome: StepOutcome, viewOptions: ViewOptions): JsonObject {
  const { step, operation, response, page, value, envelope, limit, error: stepError, isPending } = outcome;
  const { status, file, metadata } = response ?? {};
  if (stepError) return buildMetadataView({ error: stepError.message, ...stepError.details }, viewOptions);
  const location = isEmpty(value) || status === 201 || status === 202 ? metadata?.location : undefined;
  const metadataView = omitUndefined({
    status: (value === undefined && !file && !page) || status === 202 ? (status ?? null) : undefined,
    pending: isPending || isAcceptedOnly(outcome) || undefined,
    ...buildMetadataView(omitUndefined({ location, headers: metadata?.headers, envelope }) as JsonObject, viewOptions),
  }) as JsonObject;
  const addMetadata = (content: JsonObject): JsonObject => mergeViews(metadataView, content);
  const maxChars = viewOptions.maxChars - getJsonLength(metadataView);
  if (page) {
    const reservedChars = step.continueWith === undefined ? 0 : step.continueWith.length + 20;
    const pageOptions = { ...viewOptions, maxChars: maxChars - reservedChars };
    const pageView = addMetadata(buildPageView(page, operation.list?.fields, limit, pageOptions));
    return pageView.next_cursor && step.continueWith ? { ...pageView, continue_with: step.continueWith } : pageView;
  }
  if (file && file.bytes.length > MAX_FILE_BYTES) {
    const note = operation.effect === "read" ? "" : " The operation itself completed.";
    const byteCount = file.bytes.length;
    throw new ToolError(`The response file is ${byteCount} bytes, which exceeds the result limit of 7 MB.${note}`);
  }
  if (file) return addMetadata({ file: { media_type: file.mediaType.slice(0, 100), bytes: file.bytes.length } });
  return value === undefined ? metadataView : addMetadata(buildDataView(value, { ...viewOptions, maxChars }));
}

function mergeViews(firstView: JsonObject, secondView: JsonObject): JsonObject {
  const redactedPaths = [firstView.hidden ?? [], secondView.hidden ?? []].flat();
  return { ...firstView, ...secondView, ...(redactedPaths.length > 0 && { hidden: redactedPaths }) };
}

/** Collects the fields of the job's start and poll responses that are missing from the final response. */
function collectJob(outcomes: StepOutcome[], mainOutcome: StepOutcome): JsonObject {
  const pollOutcome = outcomes.find(({ step }) => step.poll);
  if (!pollOutcome) return {};
  const earlierOutcomes = outcomes.filter((outcome) => outcome !== mainOutcome && isMainStep(outcome.step));
  const objects = earlierOutcomes.flatMap(({ envelope, value }) => [envelope, value]).filter(isJsonObject);
  const finalPayload = mainOutcome === pollOutcome ? pollOutcome.response?.payload : undefined;
  const members = Object.entries(Object.assign({}, ...objects) as JsonObject);
  const job = Object.fromEntries(members.filter(([key]) => getValueAtPath(finalPayload, [key]) === undefined));
  return isEmpty(job) ? {} : { job };
}

/** Redacts `members` and truncates them to at most a third of `maxChars`. */
function buildMetadataView(members: JsonObject, { maxChars, redactionOptions }: ViewOptions): JsonObject {
  if (isEmpty(members)) return members;
  const redactedPaths = new Set<string>();
  const truncations: Truncation[] = [];
  const redactedMembers = redactFields(members, redactionOptions, redactedPaths);
  return omitUndefined({
    ...(truncateJson(redactedMembers, Math.min(maxChars / 3, 4000), truncations) as JsonObject),
    details_are_cut: truncations.length > 0 || undefined,
    hidden: omitIfEmpty([...redactedPaths].slice(0, 10).map((name) => name.slice(0, 60))),
  }) as JsonObject;
}

/** A path prefixed with an include name selects from that include. All other paths select from the main outcome. */
function selectPaths({ step }: StepOutcome, includedOutcomes: StepOutcome[], fields: string[]): string[] {
  if (step.include !== undefined) return fields.flatMap((path) => getRelativePath(path, step.include) ?? []);
  return fields.filter((path) =>
    includedOutcomes.every(({ step }) => getRelativePath(path, step.include) === undefined),
  );
}

/** Returns `path` relative to `includeName`, or undefined if it does not have that prefix. */
function getRelativePath(path: string, includeName = ""): string | undefined {
  if (path === includeName) return "*";
  const pathSuffix = path.slice(includeName.length);
  return path.startsWith(includeName) && /^[.[]/.test(pathSuffix) ? pathSuffix.replace(/^\./, "") : undefined;
}

function getRedactionOptions({ operation }: StepOutcome, { backend, secrets }: ResultContext): RedactionOptions {
  const visibility = mergeVisibility([backend.visibility, operation.visibility]);
  return {
    hide: visibility?.hide,
    show: visibility?.show,
    shouldShowSecrets: operation.effect === "credential",
    redactText: (text) => secrets.redactText(text),
  };
}

function listViewNotes(views: JsonObject[], { controls }: Tool): string[] {
  const hasViewKey = (key: string): boolean => views.some((view) => key in view);
  const prefixHint = views.length > 1 ? " (prefix paths in included with the include name)" : "";
  if (controls?.fields === undefined)
    return hasViewKey("cut") ? ["The paths in cut were truncated. Fetch the resource for the full values."] : [];
  return [
    ...(hasViewKey("left_out") ? [`Select left_out fields with ${controls.fields}, or pass ["*"].`] : []),
    ...(hasViewKey("data_is_cut") ? ["The data field was truncated. Reduce limit to return more of it."] : []),
    ...(hasViewKey("cut") ? [`To read truncated data, pass an entry of cut in ${controls.fields}${prefixHint}.`] : []),
  ];
}
