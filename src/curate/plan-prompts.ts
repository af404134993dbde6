import type { CurationConfig } from "../config/schema.js";
import { omitUndefined } from "../json/values.js";
import type { Prompt } from "../model/plan.js";
import type { Tool } from "../model/tool.js";

/** Returns the configured prompts and one generated prompt per workflow. */
export function planPrompts(tools: Tool[], { prompts = {} }: CurationConfig): Prompt[] {
  const configuredPrompts = Object.entries(prompts).map(([name, prompt]) => ({ name, arguments: [], ...prompt }));
  const workflows = tools.filter(({ name, isWorkflow }) => isWorkflow && !Object.hasOwn(prompts, name));
  return [...configuredPrompts, ...workflows.map(createWorkflowPrompt)];
}

function createWorkflowPrompt({ name, description: { does: purpose }, inputSchema, controls = {} }: Tool): Prompt {
  const { properties, required: requiredNames = [] } = inputSchema;
  const argumentNames = Object.keys(properties).filter((argument) => !Object.values(controls).includes(argument));
  const placeholderLines = argumentNames.map((argument) => `${argument}: {${argument}}`);
  return {
    name,
    description: purpose,
    arguments: argumentNames.map((argument) =>
      omitUndefined({
        name: argument,
        description: properties[argument]?.description,
        required: requiredNames.includes(argument),
      }),
    ),
    text: [purpose, `Do this with the tool ${name}, then say what was done.`, ...placeholderLines].join("\n"),
    tool: name,
  };
}
