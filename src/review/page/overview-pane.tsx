import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { formatCount } from "../../text/format-count.js";
import { escapeInvisibleCharacters } from "../../text/invisible-characters.js";
import type { ReviewOverview } from "../web/views.js";
import { type ApiClient, useQuery } from "./api.js";
import { BudgetChart } from "./budget.js";
import { Button, Card, FindingList } from "./components.js";
import { isPending } from "./filters.js";
import { ToolRow } from "./tool-list.js";

interface OverviewPaneProps {
  callApi: ApiClient;
  overview: ReviewOverview;
  onSelect(key: string): void;
  onStart(): void;
}

const DEBOUNCE_MS = 80;
let lastQuery = "";

export function OverviewPane({ callApi, overview, onSelect, onStart }: OverviewPaneProps): JSX.Element {
  const { rows, findings, access, projectAccess, staleReason } = overview;
  const pendingCount = rows.filter(isPending).length;
  const isReady = access === projectAccess && !staleReason && findings.every(({ severity }) => severity !== "error");
  const statusCounts = [
    [rows.filter(({ maxSeverity }) => maxSeverity === "error").length, "with errors"],
    [rows.filter(({ status }) => status === "changed").length, "changed since approval"],
    [rows.filter(({ status }) => status === "new").length, "not yet approved"],
    [rows.filter((row) => isPending(row) && row.maxSeverity === "warning").length, "with warnings"],
  ] as const;
  const summary = statusCounts.flatMap(([count, label]) => (count > 0 ? `${formatCount(count)} ${label}` : []));
  const [title, subtitle] =
    pendingCount > 0
      ? [`${formatCount(pendingCount, "tool")} to review`, summary.join(" · ")]
      : isReady
        ? ["Ready to publish", `Every tool at ${access} access is approved. Next: mcpgen pack`]
        : ["No tool to review", `Every tool at ${access} access is approved.`];
  return (
    <article aria-label="Overview">
      <header class="heading">
        <div>
          <h2>{title}</h2>
          <p class="muted">{subtitle}</p>
        </div>
        {pendingCount > 0 && <Button label="Start reviewing" shortcut="n" class="primary" onClick={onStart} />}
      </header>
      {findings.length > 0 && (
        <Card title="Findings">
          <FindingList findings={findings} />
        </Card>
      )}
      <SearchPreview callApi={callApi} overview={overview} onSelect={onSelect} />
      <BudgetChart overview={overview} onSelect={onSelect} />
      <Card title="Server instructions">
        <p class="preformatted">{escapeInvisibleCharacters(overview.instructions)}</p>
      </Card>
    </article>
  );
}

function SearchPreview({ callApi, overview, onSelect }: Omit<OverviewPaneProps, "onStart">): JSX.Element {
  const [query, setQuery] = useState(lastQuery);
  lastQuery = query;
  const { value: toolNames } = useQuery(
    async () => (query.trim() ? callApi("search", { query }) : undefined),
    [query, overview],
    DEBOUNCE_MS,
  );
  const resultRows = toolNames?.flatMap((name) => overview.rows.find((row) => row.name === name) ?? []);
  return (
    <Card title="Search preview" aside={<span class="muted">results from search_tools</span>}>
      <input
        id="search-query"
        type="search"
        aria-label="Query"
        placeholder="Enter a search query"
        value={query}
        onInput={(event) => setQuery(event.currentTarget.value)}
      />
      {resultRows?.length === 0 && <p class="empty">No tools match the query.</p>}
      <ol class="search-results" aria-label="Search results">
        {resultRows?.map((row) => (
          <ToolRow key={row.key} row={row} onSelect={onSelect} />
        ))}
      </ol>
    </Card>
  );
}
