import type { DescriptionConfig } from "../../config/schema.js";
import { omitUndefined } from "../../json/values.js";
import type { Description } from "../../model/tool.js";
import type { Action } from "../analysis/action.js";
import type { NamedCandidate, ToolCandidate } from "../candidate.js";
import { buildGuidance, createGuidance } from "./guidance.js";
import { describePurpose } from "./purpose.js";
import { describeResult } from "./returns.js";

/** The limit that Azure enforces. */
const MAX_DESCRIPTION_CHARS = 1024;

/** Information about the other tools that a description refers to. */
interface DescriptionContext {
  getToolName(candidate: ToolCandidate): string;
  getToolNameByAction(action: Action): string | undefined;
  /** `operation` is an operation ID in the tool's source. */
  getToolNameByOperation(operation: string): string | undefined;
  siblings: ToolCandidate[];
  /** Guidance that refers to equivalent tools in other sources. */
  crossSourceGuidance: Description["avoid"];
  /** The name of an argument of other tools whose value this tool returns. */
  suppliedArgument?: string;
  isLargeSource: boolean;
}

/** Each configured section of the description takes precedence over the generated section. */
export function buildDescription(namedCandidate: NamedCandidate, context: DescriptionContext): Description {
  const { candidate, name, config } = namedCandidate;
  const { suppliedArgument, isLargeSource } = context;
  const configuredText = typeof config.description === "string" ? { does: config.description } : config.description;
  // A pattern's `does` is only the first sentence of the purpose, so `describePurpose` applies it.
  const { descriptionOverrides } = candidate;
  const defaultText = candidate.name === undefined ? { returns: descriptionOverrides?.returns } : descriptionOverrides;
  const overrides = { ...defaultText, ...configuredText };
  const usageHint =
    suppliedArgument !== undefined && !isLargeSource
      ? `Use it to find the ${suppliedArgument} that other tools take.`
      : undefined;
  const purpose = overrides.does ?? describePurpose(candidate, name, isLargeSource);
  // A description that was edited in review may already contain the caveat.
  const caveats = candidate.caveats?.filter((caveat) => !purpose.includes(caveat)) ?? [];
  const does = [purpose, ...caveats].join(" ");
  const avoid = getConfiguredGuidance(overrides) ?? [
    ...context.crossSourceGuidance,
    ...generateGuidance(candidate, context),
  ];
  const returns = overrides.returns ?? (candidate.output === undefined ? getDefaultReturnsText(candidate) : undefined);
  return enforceLengthLimit(omitUndefined({ does, when: overrides.when ?? usageHint, avoid, returns }));
}

function getConfiguredGuidance({ does = "", avoid }: DescriptionConfig): Description["avoid"] | undefined {
  if (avoid !== undefined) return [{ text: avoid }];
  return /\bDo not use\b/.test(does) ? [] : undefined;
}

function generateGuidance(candidate: ToolCandidate, context: DescriptionContext): Description["avoid"] {
  const [action] = candidate.actions;
  if (candidate.isWorkflow) return buildWorkflowGuidance(candidate, context.getToolNameByAction(action));
  if (!action.operation.hints) return buildGuidance(candidate, context.siblings, context.getToolName);
  return action.operation.hints.description.avoid.flatMap(({ text, instead }) => {
    const alternativeTool = instead && context.getToolNameByOperation(instead);
    return instead === undefined || alternativeTool ? createGuidance(text, alternativeTool) : [];
  });
}

function getDefaultReturnsText(candidate: ToolCandidate): string | undefined {
  return candidate.actions[0].operation.hints?.description.returns ?? describeResult(candidate);
}

/** `alternativeTool` is the tool of the workflow's last step. */
function buildWorkflowGuidance({ steps }: ToolCandidate, alternativeTool: string | undefined): Description["avoid"] {
  if (steps.length <= 1) return [createGuidance("with other values than it takes: the rest are fixed")];
  const limitation = createGuidance(`for a part of this: it runs up to ${steps.length} steps without a pause`);
  return alternativeTool ? [createGuidance("for its last step alone", alternativeTool), limitation] : [limitation];
}

/** Drops `when` and `returns` if the description exceeds the limit, which only configured text can cause. */
function enforceLengthLimit(description: Description): Description {
  const { does, when = "", avoid, returns = "" } = description;
  const maxGuidanceLength = Math.max(0, ...avoid.map(({ text }) => text.length));
  const length = `${does} ${when} ${returns} `.length + maxGuidanceLength;
  return length <= MAX_DESCRIPTION_CHARS ? description : { does, avoid };
}
