import { type GetPromptResult, ProtocolError, ProtocolErrorCode } from "@modelcontextprotocol/server";
import { getOwnProperty } from "../json/values.js";
import type { Prompt } from "../model/plan.js";
import type { Caller } from "./caller.js";
import type { Service } from "./service.js";

export function listPrompts(service: Service, caller?: Caller): Omit<Prompt, "text" | "tool">[] {
  return getPermittedPrompts(service, caller).map(({ text: _text, tool: _tool, ...metadata }) => metadata);
}

export function getPrompt(
  service: Service,
  name: string,
  args: Record<string, string>,
  caller?: Caller,
): GetPromptResult {
  const prompt = getPermittedPrompts(service, caller).find((candidate) => candidate.name === name);
  if (!prompt) throw new ProtocolError(ProtocolErrorCode.InvalidParams, `Unknown prompt ${name}.`);
  const missingName = prompt.arguments.find(({ name, required }) => required && !getOwnProperty(args, name))?.name;
  if (missingName)
    throw new ProtocolError(ProtocolErrorCode.InvalidParams, `The prompt argument ${missingName} is required.`);
  const text = prompt.text.replace(/\{(\w+)\}/g, (placeholder, key: string) =>
    prompt.arguments.some((argument) => argument.name === key)
      ? (getOwnProperty(args, key) ?? "(not provided)")
      : placeholder,
  );
  return { description: prompt.description, messages: [{ role: "user", content: { type: "text", text } }] };
}

function getPermittedPrompts(service: Service, caller?: Caller): Prompt[] {
  const registry = service.directoryOf(caller);
  return (service.definition.prompts ?? []).filter(({ name, tool }) =>
    tool === undefined ? registry.isGranted((role) => role.prompts?.includes(name)) : registry.isPermitted(tool),
  );
}
