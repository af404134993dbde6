import { INJECTION_PATTERN } from "../../../language/injection-phrases.js";
import { type LintRule, quoteExcerpt } from "../rule.js";

export const promptInjectionRule: LintRule = {
  id: "orders",
  title: "Prompt injection in upstream text",
  *checkText({ text, location, fix, isUserDefined, isUpstreamOnly }) {
    const match = isUserDefined ? null : INJECTION_PATTERN.exec(text);
    if (!match) return;
    const reason = `Possible prompt injection in ${location}: ${quoteExcerpt(text.slice(match.index).replace(/^[.!:] /, ""))}`;
    yield { severity: isUpstreamOnly ? "warning" : "error", reason, fix };
  },
};
