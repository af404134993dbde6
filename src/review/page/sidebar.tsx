import type { JSX } from "preact";
import { formatCount } from "../../text/format-count.js";
import type { ReviewOverview, ToolRowData } from "../web/views.js";
import { Button } from "./components.js";
import { isPending } from "./filters.js";

interface SidebarProps {
  overview: ReviewOverview;
  toolset?: string;
  onToolsetChange(toolset?: string): void;
}

const SHORTCUT_LABELS = {
  "j k": "next, previous",
  a: "approve",
  A: "approve all visible",
  e: "edit",
  "/": "filter",
  r: "search preview",
  o: "overview",
};

export function Sidebar({ overview, toolset, onToolsetChange }: SidebarProps): JSX.Element {
  const renderToolsetButton = (name: string | undefined, rows: ToolRowData[]): JSX.Element => {
    const pendingCount = rows.filter(isPending).length;
    const title = name && overview.toolsets[name];
    return (
      <Button key={name} title={title} aria-pressed={name === toolset} onClick={() => onToolsetChange(name)}>
        <span class="name">{name ?? "All tools"}</span>
        <span class={pendingCount === 0 ? "success" : "muted"}>
          {pendingCount === 0 ? "✓" : `${formatCount(rows.length - pendingCount)}/${formatCount(rows.length)}`}
        </span>
      </Button>
    );
  };
  return (
    <nav class="sidebar" aria-label="Toolsets">
      <div class="toolsets">
        {renderToolsetButton(undefined, overview.rows)}
        <h3>Toolsets</h3>
        {[...Map.groupBy(overview.rows, (row) => row.toolset)].map(([name, rows]) => renderToolsetButton(name, rows))}
      </div>
      <dl class="shortcuts">
        {Object.entries(SHORTCUT_LABELS).map(([keys, label]) => (
          <div key={keys}>
            <dt>
              <kbd>{keys}</kbd>
            </dt>
            <dd>{label}</dd>
          </div>
        ))}
      </dl>
    </nav>
  );
}
