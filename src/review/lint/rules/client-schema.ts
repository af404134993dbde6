import { findClientViolations } from "../../client-limits.js";
import { formatSettingLocation, type LintRule } from "../rule.js";

/** Claude allows 64 characters for `mcp__SERVER__TOOL`. */
const MAX_SERVER_AND_TOOL_CHARS = 57;
const MAX_DESCRIPTION_CHARS = 1024;
const MAX_SCHEMA_BYTES = 5000;

export const clientSchemaRule: LintRule = {
  id: "client",
  title: "Name, description or schema that a client rejects",
  *checkTool(item, { registry, profile }) {
    const { name, description, inputSchema } = registry.getListing(item.tool);
    const fix =
      "custom" in item.tool ? "Edit the tool's inputSchema in src/custom." : "Correct the spec with an overlay.";
    for (const { client, reason } of findClientViolations(inputSchema))
      yield { severity: "error", reason: `${client} would reject the tool: ${reason}.`, fix };

    const maxNameLength = MAX_SERVER_AND_TOOL_CHARS - profile.name.length;
    if (name.length > maxNameLength || !/^[\w-]+$/.test(name))
      yield {
        severity: "error",
        reason: `Claude would reject the name ${name}: with the server name ${profile.name}, the limit is ${Math.max(maxNameLength, 0)} characters from A-Z, a-z, 0-9, - and _.`,
        fix: `Change ${formatSettingLocation(item, "name")}, or shorten the server name.`,
      };
    if (description.length > MAX_DESCRIPTION_CHARS) {
      const reason = `Azure OpenAI would reject the tool: the description has ${description.length} characters, which exceeds the limit of ${MAX_DESCRIPTION_CHARS}.`;
      yield { severity: "error", reason, fix: `Shorten ${formatSettingLocation(item, "description")}.` };
    }
    const schemaBytes = Buffer.byteLength(JSON.stringify(inputSchema));
    if (schemaBytes > MAX_SCHEMA_BYTES) {
      const reason = `Codex would drop the argument descriptions: inputSchema has ${schemaBytes} bytes, which exceeds the limit of ${MAX_SCHEMA_BYTES}.`;
      yield {
        severity: "warning",
        reason,
        fix: `Hide or shorten some of ${formatSettingLocation(item, "arguments")}.`,
      };
    }
  },
};
