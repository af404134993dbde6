import type { JSX } from "preact";
import { formatCount } from "../../text/format-count.js";
import type { ReviewOverview, ToolRowData } from "../web/views.js";
import { Button, Card } from "./components.js";

const TOOLSET_HUES = [262, 165, 75, 320, 215, 30, 125, 290];

interface BudgetChartProps {
  overview: ReviewOverview;
  onSelect(key: string): void;
}

function getSegmentStyle(fraction: number, toolsetIndex = 0): Record<string, string> {
  return { width: `${100 * fraction}%`, "--hue": String(TOOLSET_HUES[toolsetIndex % TOOLSET_HUES.length]) };
}

function sumTokens(rows: ToolRowData[]): number {
  return rows.reduce((sum, { tokens }) => sum + tokens, 0);
}

/** Renders one bar for the total tools/list budget, and one bar per toolset with a segment for each tool. */
export function BudgetChart({ overview: { rows, budget, gateway }, onSelect }: BudgetChartProps): JSX.Element {
  const listedRows = rows.filter(({ isListed }) => isListed);
  const toolsets = [...Map.groupBy(listedRows, ({ toolset }) => toolset)].sort(
    ([, a], [, b]) => sumTokens(b) - sumTokens(a),
  );
  const usedTokens = sumTokens(listedRows) + gateway.tokens;
  const maxToolsetTokens = sumTokens(toolsets[0]?.[1] ?? []);
  const unlistedRows = rows.filter(({ isListed }) => !isListed);
  const usageLabel = (
    <span class="tokens">
      {formatCount(usedTokens)} of {formatCount(budget.tokens, "token")} · {listedRows.length + gateway.tools} of{" "}
      {formatCount(budget.tools, "tool")}
    </span>
  );
  return (
    <Card title="Token usage by toolset" aside={usageLabel}>
      <div class="bar total">
        {toolsets.map(([name, toolsetRows], index) => (
          <span key={name} title={name} style={getSegmentStyle(sumTokens(toolsetRows) / budget.tokens, index)} />
        ))}
        {gateway.tools > 0 && (
          <span class="gateway" title="search and call tools" style={getSegmentStyle(gateway.tokens / budget.tokens)} />
        )}
      </div>
      {toolsets.map(([name, toolsetRows], index) => (
        <div class="toolset-usage" key={name}>
          <span class="name">{name}</span>
          <div class="bar">
            {toolsetRows.map(({ key, name, tokens }) => (
              <Button
                key={key}
                aria-label={name}
                title={`${name}: ${formatCount(tokens, "token")}`}
                style={getSegmentStyle(tokens / maxToolsetTokens, index)}
                onClick={() => onSelect(key)}
              >
                <span class="name">{name.replaceAll("_", " ")}</span>
              </Button>
            ))}
          </div>
          <span class="muted">{formatCount(sumTokens(toolsetRows))}</span>
        </div>
      ))}
      {gateway.tools > 0 && (
        <p class="muted">
          The search and call tools cost {formatCount(gateway.tokens, "token")}. They provide access to{" "}
          {formatCount(unlistedRows.length, "more tool")}, which would cost {formatCount(sumTokens(unlistedRows))} if
          they were listed.
        </p>
      )}
    </Card>
  );
}
