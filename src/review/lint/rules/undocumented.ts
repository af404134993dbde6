import { getOwnProperty } from "../../../json/values.js";
import {
  AMBIGUOUS_NAME_PATTERN,
  KNOWN_SHORT_NAME_PATTERN,
  SELF_EXPLANATORY_NAME_PATTERN,
} from "../../../language/lint-words.js";
import { splitWords } from "../../../language/words.js";
import { getArgumentConfigKey } from "../../item.js";
import { formatSettingLocation, type LintRule } from "../rule.js";

export const undocumentedRule: LintRule = {
  id: "undocumented",
  title: "Undocumented arguments",
  *checkTool(item) {
    const { inputSchema, suppliers } = item.tool;
    const undocumentedNames = (item.undocumentedArguments ?? []).filter((name) => {
      const schema = getOwnProperty(inputSchema.properties, name);
      if (!schema || schema.description || getOwnProperty(suppliers, name)) return false;
      const { enum: values, properties } = schema.items ?? schema;
      return !values && !properties && !SELF_EXPLANATORY_NAME_PATTERN.test(splitWords(name).at(-1) ?? "");
    });
    const isAmbiguous = (name: string): boolean =>
      getOwnProperty(inputSchema.properties, name)?.type === "string" &&
      (AMBIGUOUS_NAME_PATTERN.test(name.toLowerCase()) ||
        (/^[a-z]{1,2}\d*$/i.test(name) && !KNOWN_SHORT_NAME_PATTERN.test(name)));
    const ambiguousNames = undocumentedNames.filter(isAmbiguous);
    const [firstName] = [...ambiguousNames, ...undocumentedNames];
    if (firstName === undefined) return;
    const setting = formatSettingLocation(item, `arguments.${getArgumentConfigKey(item, firstName)}.description`);
    const fix = `Add a description for each argument, for example ${setting}.`;
    yield ambiguousNames.length > 0
      ? { severity: "warning", reason: `The allowed values of ${ambiguousNames.join(" and ")} are undocumented.`, fix }
      : { severity: "note", reason: `Arguments without a description: ${undocumentedNames.join(", ")}.`, fix };
  },
};
