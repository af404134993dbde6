import type { GroupConfig } from "../../config/schema.js";
import { ConfigError } from "../../errors/input-error.js";
import { deduplicate } from "../../json/values.js";
import type { Schema } from "../../model/schema.js";
import { getRequiredAccess, getStrongestEffect } from "../../plan/access.js";
import { addConditionToSteps, hasArgument } from "../arguments/argument.js";
import type { ToolCandidate } from "../candidate.js";
import { mergeCandidates } from "../patterns/merge.js";
import type { ConfigPath } from "./selection.js";

/** Merges the operations of a configured `group` into one tool, with a dispatch argument that selects the operation. */
export function createGroupCandidate(
  name: string,
  group: GroupConfig,
  createMember: (operation: string, path: ConfigPath) => ToolCandidate,
): ToolCandidate {
  const path = ["groups", name];
  const { argument } = group;
  const values = Object.keys(group.operations);
  const operationsPath = [...path, "operations"];
  const members = Object.entries(group.operations).map(([value, operation]) => {
    const member = createMember(operation, [...operationsPath, value]);
    if (hasArgument(member, argument))
      throw new ConfigError([...path, "argument"], `${operation} already has an argument named ${argument}.`);
    return addConditionToSteps(member, { chosen: { argument, value } });
  });
  if (members.length === 0) throw new ConfigError(operationsPath, "A group requires at least one operation.");
  const effects = deduplicate(members.map(({ effect }) => effect));
  if (deduplicate(effects.map(getRequiredAccess)).length > 1) {
    const message = `Cannot group ${effects.join(" and ")} operations: they require different access levels.`;
    throw new ConfigError(operationsPath, message);
  }
  const labels = values.map((value) => `for ${value}`);
  const candidate = mergeCandidates(members, labels);
  const schema: Schema = { type: "string", enum: values };
  return {
    ...candidate,
    name,
    effect: getStrongestEffect(effects),
    descriptionOverrides: { does: group.description },
    args: [{ name: argument, schema, required: true, role: "dispatch" }, ...candidate.args],
  };
}
