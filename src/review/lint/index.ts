import { omitIfEmpty } from "../../json/values.js";
import type { ServerProfile } from "../../model/plan.js";
import type { SchemaTable } from "../../snapshot/types.js";
import type { ReviewItem } from "../item.js";
import {
  type Finding,
  LINT_SEVERITIES,
  type LintContext,
  type LintRule,
  type RuleViolation,
  type TextFragment,
} from "./rule.js";
import * as rules from "./rules/index.js";
import { listServerFragments, listToolFragments } from "./text-fragments.js";

export const LINT_RULES: LintRule[] = Object.values(rules);

export function lintTool(item: ReviewItem, context: LintContext, schemaTable: SchemaTable): Finding[] {
  const fragments = listToolFragments(item, schemaTable);
  return collectFindings((rule) => {
    const violations = [...(rule.checkTool?.(item, context) ?? []), ...runTextRule(rule, fragments)];
    if (!item.config?.accept?.includes(rule.id)) return violations;
    const fix = `None required: ${rule.id} is listed under accept in mcpgen.yaml.`;
    return violations.map(({ reason }) => ({ severity: "note", reason, fix }));
  });
}

export function lintServer(profile: ServerProfile): Finding[] {
  const fragments = listServerFragments(profile);
  return collectFindings((rule) => runTextRule(rule, fragments));
}

/** Checks upstream-only text only if the model-visible text has no violation, to avoid duplicate findings. */
function runTextRule({ checkText }: LintRule, fragments: TextFragment[]): RuleViolation[] {
  if (!checkText) return [];
  const checkFragments = (isUpstreamOnly: boolean): RuleViolation[] =>
    fragments.flatMap((fragment) =>
      Boolean(fragment.isUpstreamOnly) === isUpstreamOnly ? [...checkText(fragment)] : [],
    );
  const violations = omitIfEmpty(checkFragments(false)) ?? checkFragments(true);
  return [...Map.groupBy(violations, ({ reason }) => reason).values()].flatMap((duplicates) => duplicates.slice(0, 1));
}

function collectFindings(runRule: (rule: LintRule) => RuleViolation[]): Finding[] {
  return LINT_RULES.flatMap((rule) => runRule(rule).map((violation) => ({ rule: rule.id, ...violation }))).sort(
    (a, b) => LINT_SEVERITIES.indexOf(a.severity) - LINT_SEVERITIES.indexOf(b.severity),
  );
}
