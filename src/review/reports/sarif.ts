import type { ReviewItem } from "../item.js";
import { LINT_RULES } from "../lint/index.js";
import type { Finding } from "../lint/rule.js";
import type { Review } from "../review.js";

export interface SarifContext {
  version: string;
  /** Returns the repository location of `item`, or of the server if `item` is omitted. */
  getLocation(item?: ReviewItem): { uri: string; line: number };
}

const UNAPPROVED_RULE = { id: "unapproved", title: "Tool is new or has changed since approval" };

/** Creates a SARIF 2.1.0 log for code scanning. */
export function createSarifReport(review: Review, { version, getLocation }: SarifContext): object {
  const createResult = ({ rule, severity, reason, fix }: Finding, item?: ReviewItem): object => {
    const { uri, line } = getLocation(item);
    const text = `${item?.tool.name ?? "The server"}: ${reason} ${fix}`;
    return {
      ruleId: rule,
      level: severity,
      // SARIF parses brackets as links and braces as placeholders, so both are escaped.
      message: { text: text.replace(/[\\[\]]/g, "\\$&").replace(/[{}]/g, "$&$&") },
      locations: [{ physicalLocation: { artifactLocation: { uri }, region: { startLine: line } } }],
    };
  };
  const results = review.listPendingItems().flatMap((item) => {
    const findings = [...getApprovalFindings(item, review), ...review.getFindings(item)];
    return findings.map((finding) => createResult(finding, item));
  });
  const rules = [UNAPPROVED_RULE, ...LINT_RULES].map(({ id, title }) => ({ id, shortDescription: { text: title } }));
  const serverResults = review.getServerFindings().map((finding) => createResult(finding));
  return {
    $schema: "https://json.schemastore.org/sarif-2.1.0.json",
    version: "2.1.0",
    runs: [{ tool: { driver: { name: "mcpgen", version, rules } }, results: [...serverResults, ...results] }],
  };
}

function getApprovalFindings(item: ReviewItem, review: Review): Finding[] {
  const status = review.getStatus(item);
  if (status === "approved") return [];
  const changedPaths = review.getChanges(item).map((change) => change.what);
  const reason = status === "new" ? "The tool is not approved." : `Changed since approval: ${changedPaths.join("; ")}.`;
  return [{ rule: UNAPPROVED_RULE.id, severity: "error", reason, fix: "Run mcpgen review to approve the tool." }];
}
