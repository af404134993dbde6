import { CREDENTIAL_HINT_PATTERN } from "../../../language/auth-words.js";
import { flattenBindings } from "../../../plan/steps.js";
import { isSecretName } from "../../../secrets/field-names.js";
import { findSecret, findSecretConstants, isPlaceholder } from "../../../secrets/formats.js";
import type { LintRule } from "../rule.js";

/** Matches an assignment such as `api_key=9f8e7d6c5b4a`, whose value has letters, digits and at least 12 characters. */
const SECRET_ASSIGNMENT_PATTERN =
  /\b([a-z][\w-]{2,30})["']? ?(?:=|:| is) ?["']?(?=[\w-]*\d)(?=[\w-]*[a-z])([\w-]{12,})/gi;

export const secretRule: LintRule = {
  id: "secret",
  title: "Secret in model-visible text",
  *checkText({ text, location, fix, isUpstreamOnly }) {
    if (isUpstreamOnly) return;
    const secret = findSecret(text) ?? findAssignedSecret(text);
    if (!secret) return;
    const reason = `Found ${secret.kind} (${secret.hint}) in ${location}, which is visible to every caller.`;
    yield { severity: "error", reason, fix: `${fix} If the secret is valid, revoke it.` };
  },
  *checkTool({ tool }) {
    const steps = "steps" in tool ? tool.steps : [];
    const members = steps
      .flatMap(({ input }) => flattenBindings({ fields: input }))
      .flatMap((binding) => (typeof binding === "object" && "fields" in binding ? Object.entries(binding.fields) : []));
    const constants = members.flatMap(([name, binding]) =>
      typeof binding === "object" && "value" in binding ? findSecretConstants(name, binding.value) : [],
    );
    for (const name of new Set(constants.map((constant) => constant.name)))
      yield {
        severity: "error",
        reason: `The fixed value of ${name} appears to be a secret and is embedded in the generated code.`,
        fix: "Remove the value from mcpgen.yaml. Send it in a header that references an environment variable, or from a hook.",
      };
  },
};

function findAssignedSecret(text: string): { kind: string; hint: string } | undefined {
  if (!CREDENTIAL_HINT_PATTERN.test(text)) return undefined;
  for (const [, name = "", value = ""] of text.matchAll(SECRET_ASSIGNMENT_PATTERN))
    if (isSecretName(name) && !isPlaceholder(value))
      return { kind: `a value for ${name}`, hint: `${value.slice(0, 3)}…` };
  return undefined;
}
