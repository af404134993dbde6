import type { Workflow } from "../../../config/schema.js";
import { formatLocation } from "../../../errors/diagnostics.js";
import { omitIfEmpty, omitUndefined } from "../../../json/values.js";
import { splitWords } from "../../../language/words.js";
import type { Catalog } from "../../../model/catalog.js";
import type { ImportedWorkflows } from "../../plugin.js";
import { SpecError, type SpecNode } from "../node.js";
import { WorkflowArguments } from "./arguments.js";
import { type ConversionContext, StepConverter } from "./steps.js";

const MAX_DESCRIPTION_LENGTH = 600;

/** `getPayloadPath` locates the payload in an operation's response envelope. Later steps receive only the payload. */
export function convertArazzo(
  documents: SpecNode[],
  catalog: Catalog,
  getPayloadPath: ConversionContext["getPayloadPath"],
): ImportedWorkflows {
  const result: ImportedWorkflows = { workflows: [], diagnostics: [] };
  for (const root of documents) {
    for (const node of root.get("workflows").getItems()) {
      const id = node.getString("workflowId") ?? node.key;
      const name = splitWords(id).join("_");
      try {
        const duplicateWorkflow = result.workflows.find((convertedWorkflow) => convertedWorkflow.name === name);
        if (duplicateWorkflow)
          throw node.createError(
            `Duplicate workflow name ${name}, first defined at ${formatLocation(duplicateWorkflow.location)}.`,
          );
        const workflow = convertWorkflow(node, { catalog, getPayloadPath });
        result.workflows.push({ name, location: node.location, workflow });
        result.diagnostics.push(...root.documents.drainDiagnostics());
      } catch (error) {
        if (!(error instanceof SpecError)) throw error;
        // The warnings of a skipped workflow are discarded.
        root.documents.drainDiagnostics();
        result.diagnostics.push({ location: error.node.location, cause: error.message, skipped: `workflow ${name}` });
      }
    }
  }
  return result;
}

function convertWorkflow(node: SpecNode, context: ConversionContext): Workflow {
  const workflowArguments = new WorkflowArguments(node.get("inputs"));
  const converter = new StepConverter(context);
  const outputs = converter.convertSteps(node, (path, sourceNode) =>
    workflowArguments.getInputExpression(path, sourceNode),
  );
  const output = omitUndefined(
    Object.fromEntries([...outputs].map(([name, evaluateOutput]) => [name, evaluateOutput()])),
  );
  return omitUndefined({
    description: buildDescription(node),
    source: context.catalog.name,
    arguments: workflowArguments.getUsedArguments(),
    steps: converter.steps,
    output: omitIfEmpty(output) as Workflow["output"],
  });
}

function buildDescription(node: SpecNode): string {
  const sentences = ["summary", "description"].flatMap(
    (key) =>
      node
        .getString(key)
        ?.replace(/\s+/g, " ")
        .replace(/(?<=\w)$/, ".") ?? [],
  );
  const description = [sentences.join(" "), ...sentences].find((text) => text && text.length <= MAX_DESCRIPTION_LENGTH);
  return description ?? `Runs the workflow ${node.getString("workflowId")}.`;
}
