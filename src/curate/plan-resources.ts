import type { CurationConfig } from "../config/schema.js";
import { ConfigError } from "../errors/input-error.js";
import { addIndefiniteArticle } from "../language/nouns.js";
import type { ResourceTemplate } from "../model/plan.js";
import type { Tool } from "../model/tool.js";
import { formatSuggestion } from "../text/suggestion.js";
import { getIdentifierNames } from "./arguments/argument.js";
import type { NamedCandidate, ToolCandidate } from "./candidate.js";
import { assertKnownName } from "./overrides/selection.js";

const MAX_GENERATED_TEMPLATES = 8;

/** Returns the configured resource templates and generated templates for the top-ranked getters. */
export function planResources(candidates: NamedCandidate[], tools: Tool[], config: CurationConfig): ResourceTemplate[] {
  const { resources = {} } = config;
  const getters = candidates.filter(({ candidate }) => isPlainGetter(candidate));
  const getterTemplates = getters.slice(0, MAX_GENERATED_TEMPLATES).map(({ candidate, name: tool }) => {
    const name = tool.replace(/^get_/, "");
    const variables = getIdentifierNames(candidate).map((identifier) => `/{${identifier}}`);
    const uriTemplate = `${getUriScheme(candidate)}://${name.replaceAll("_", "-")}${variables.join("")}`;
    const description = `The record of ${addIndefiniteArticle(candidate.object.join(" "))}.`;
    return { name, uriTemplate, description, tool };
  });
  const hintTemplates = candidates.flatMap(({ candidate, name: tool }) => {
    const { name, description } = (!candidate.isWorkflow && candidate.actions[0].operation.hints?.resource) || {};
    if (!name || !description) return [];
    const scheme = getUriScheme(candidate);
    return [{ name: `${scheme}_${name}`, uriTemplate: `${scheme}://${name}`, description, tool }];
  });
  return [
    ...Object.entries(resources).map(([name, resource]) => createConfiguredTemplate(name, resource, tools)),
    ...[...hintTemplates, ...getterTemplates].filter(({ name }) => !Object.hasOwn(resources, name)),
  ];
}

function isPlainGetter({ name, verb, effect, args, actions }: ToolCandidate): boolean {
  const [{ isItem, resource, operation }] = actions;
  if (name !== undefined || verb !== "get" || effect !== "read" || operation.deprecated) return false;
  const needsOnlyIdentifiers = args.every(({ required, role }) => !required || role === "identifier");
  return isItem && !resource.isView && needsOnlyIdentifiers && operation.output.kind === "json";
}

function createConfiguredTemplate(
  name: string,
  { uri, tool, description }: NonNullable<CurationConfig["resources"]>[string],
  tools: Tool[],
): ResourceTemplate {
  const createError = (key: string, message: string): ConfigError => new ConfigError(["resources", name, key], message);
  const toolNames = tools.map(({ name }) => name);
  assertKnownName(tool, toolNames, "tool", ["resources", name, "tool"]);
  const { effect, inputSchema, description: toolDescription } = tools[toolNames.indexOf(tool)] as Tool;
  if (effect !== "read")
    throw createError("tool", `A resource requires a read tool, but ${tool} has the effect "${effect}".`);

  const names = Object.keys(inputSchema.properties);
  const variables = [...uri.matchAll(/\{[+?&/]?([^}]+)\}/g)].flatMap((match) => match[1]?.split(",") ?? []);
  const unknownName = variables.find((variable) => !names.includes(variable));
  if (unknownName)
    throw createError("uri", `${tool} has no argument ${unknownName}.${formatSuggestion(unknownName, names)}`);
  const missingName = inputSchema.required?.find((argument) => !variables.includes(argument));
  if (missingName)
    throw createError("uri", `${tool} requires the argument ${missingName}. Add {${missingName}} to the URI.`);
  return { name, uriTemplate: uri, description: description ?? toolDescription.does, tool };
}

function getUriScheme({ source }: ToolCandidate): string {
  return source.catalog.name.toLowerCase().replace(/[^a-z0-9+.-]/g, "-");
}
