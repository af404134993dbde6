import type { Step } from "../model/tool.js";
import { listToolOperations } from "../plan/steps.js";
import { isMainEndpointStep } from "../snapshot/steps.js";
import type { ReviewItem } from "./item.js";

/** Describes why `tool` combines several operations. */
export function describeGrouping({ tool, compositionKind }: ReviewItem): string[] {
  if (compositionKind) return [`This ${compositionKind} is defined in mcpgen.yaml or an Arazzo document.`];
  if ("custom" in tool || listToolOperations(tool).length < 2) return [];
  const { steps } = tool;
  const alternatives = steps.filter((step) => isMainEndpointStep(step) && step.when);
  const reasons = [
    alternatives.length > 1 && describeAlternatives(alternatives),
    steps.some(({ include, each }) => include !== undefined && each === undefined) &&
      "A resource and its sub-resources can be fetched in one call.",
    steps.some(({ each }) => each) && "A resource and its child records are created in one call.",
    steps.some(({ match }) => match) && "A lookup step resolves a resource name to its ID.",
    steps.some(({ poll }) => poll) && "The operation is asynchronous, so the tool polls until it completes.",
  ];
  return reasons.filter((reason) => reason !== false);
}

function describeAlternatives(alternatives: Step[]): string {
  const selector = alternatives.find(({ when }) => when?.chosen)?.when?.chosen;
  if (typeof selector?.value === "boolean")
    return `The operations are inverses, and ${selector.argument} selects between them.`;
  if (selector) return `The operations are variants of one task, and ${selector.argument} selects among them.`;
  if (alternatives.some(({ when }) => when?.either)) return "The operations list and search the same resource.";
  return "The operations perform the same action in different scopes, and the supplied arguments select the scope.";
}
