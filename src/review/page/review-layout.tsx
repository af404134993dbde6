import type { JSX } from "preact";
import { useMemo, useState } from "preact/hooks";
import { formatTruncatedList } from "../../language/words.js";
import type { Access } from "../../model/access.js";
import { formatCount } from "../../text/format-count.js";
import type { ReviewOverview } from "../web/views.js";
import { type ApiClient, useQuery } from "./api.js";
import { Button } from "./components.js";
import { ConfirmationDialog, type ConfirmationRequest } from "./confirmation.js";
import { type FilterName, isPending, matchesQuery, ROW_FILTERS, sortByPriority } from "./filters.js";
import { useKeyboardShortcuts } from "./keyboard-shortcuts.js";
import { OverviewPane } from "./overview-pane.js";
import { Sidebar } from "./sidebar.js";
import type { TaskRunner } from "./task-runner.js";
import { ToolList } from "./tool-list.js";
import { ToolPane } from "./tool-pane.js";
import { TopBar } from "./top-bar.js";

interface ReviewLayoutProps {
  callApi: ApiClient;
  overview: ReviewOverview;
  taskRunner: TaskRunner;
  onAccessChange(access: Access): void;
}

/** Holds the filter and selection state, and renders the page's panes. */
export function ReviewLayout({ callApi, overview, taskRunner, onAccessChange }: ReviewLayoutProps): JSX.Element {
  const { isBusy } = taskRunner;
  const [toolset, setToolset] = useState<string>();
  const [filter, setFilter] = useState<FilterName>("All");
  const [query, setQuery] = useState("");
  const [requestedKey, setRequestedKey] = useState<string>();
  const [isEditing, setEditing] = useState(false);
  const [confirmation, setConfirmation] = useState<ConfirmationRequest>();
  const sortedRows = useMemo(() => sortByPriority(overview.rows), [overview]);
  const matchingRows = useMemo(
    () => sortedRows.filter((row) => (toolset ?? row.toolset) === row.toolset && matchesQuery(row, query)),
    [sortedRows, toolset, query],
  );
  const rows = matchingRows.filter(ROW_FILTERS[filter]);
  const selectedKey = isEditing || overview.rows.some(({ key }) => key === requestedKey) ? requestedKey : undefined;
  const { value: detail } = useQuery(
    async () => (selectedKey ? callApi("tool", { key: selectedKey }) : undefined),
    [selectedKey, overview],
  );

  function selectTool(key?: string): void {
    if (isEditing) taskRunner.showNotice("Save or cancel the current edit before selecting another tool.", true);
    else setRequestedKey(key);
  }
  const selectedIndex = rows.findIndex(({ key }) => key === selectedKey);
  const createMoveHandler = (offset: number) => (): void =>
    selectTool(rows[selectedIndex + offset]?.key ?? selectedKey);
  const selectNextPending = (): void =>
    selectTool([...rows.slice(selectedIndex + 1), ...rows.slice(0, Math.max(selectedIndex, 0))].find(isPending)?.key);
  function clearFilters(): void {
    setToolset(undefined);
    setFilter("All");
    setQuery("");
  }
  /** The overview counts all pending tools, so the filters are cleared if they hide every pending tool. */
  function startReview(): void {
    if (rows.some(isPending)) selectNextPending();
    else {
      clearFilters();
      selectTool(sortedRows.find(isPending)?.key);
    }
  }
  const unapprovedRows = rows.filter(({ status }) => status !== "approved");
  async function approveVisibleTools(): Promise<string> {
    const tools = unapprovedRows.map(({ key, fingerprint }) => ({ key, fingerprint }));
    const { skippedTools } = await callApi("approve", { tools });
    const message = `Approved ${formatCount(tools.length - skippedTools.length, "tool")}.`;
    if (skippedTools.length === 0) return message;
    return `${message} Skipped because of lint errors: ${formatTruncatedList(skippedTools, 5)}.`;
  }
  function confirmBulkApproval(): void {
    const names = unapprovedRows.map(({ name }) => name);
    setConfirmation({
      title: `Approve ${formatCount(names.length, "tool")}?`,
      text: `${formatTruncatedList(names, 8)}. Tools with lint errors are skipped.`,
      confirmLabel: "Approve",
      onConfirm: () => taskRunner.runTask(approveVisibleTools),
    });
  }
  const bulkLabel = `Approve ${formatCount(unapprovedRows.length, "visible tool")}…`;
  const focusElement = (id: string): void => document.getElementById(id)?.focus();
  useKeyboardShortcuts(!isEditing, {
    j: createMoveHandler(1),
    ArrowDown: createMoveHandler(1),
    k: createMoveHandler(-1),
    ArrowUp: createMoveHandler(-1),
    n: selectedKey ? selectNextPending : startReview,
    o: () => selectTool(),
    A: unapprovedRows.length > 0 && !isBusy ? confirmBulkApproval : undefined,
    "/": () => focusElement("filter"),
    r: () => {
      selectTool();
      requestAnimationFrame(() => focusElement("search-query"));
    },
  });

  return (
    <>
      <TopBar overview={overview} onShowOverview={() => selectTool()} onAccessChange={onAccessChange} />
      <div class="panes">
        <Sidebar overview={overview} toolset={toolset} onToolsetChange={setToolset} />
        <div class="list">
          <input
            id="filter"
            type="search"
            aria-label="Filter"
            placeholder="Filter by name, description or endpoint"
            value={query}
            onInput={(event) => setQuery(event.currentTarget.value)}
            onKeyDown={({ key, currentTarget }) => {
              if (key !== "Enter") return;
              currentTarget.blur();
              selectTool(rows[0]?.key);
            }}
          />
          <div class="filters">
            {(Object.keys(ROW_FILTERS) as FilterName[]).map((name) => (
              <Button key={name} class="small" aria-pressed={name === filter} onClick={() => setFilter(name)}>
                {name} <span class="muted">{formatCount(matchingRows.filter(ROW_FILTERS[name]).length)}</span>
              </Button>
            ))}
          </div>
          <ToolList rows={rows} selectedKey={selectedKey} onSelect={selectTool} onClear={clearFilters} />
          {unapprovedRows.length > 0 && (
            <Button label={bulkLabel} shortcut="A" class="bulk" disabled={isBusy} onClick={confirmBulkApproval} />
          )}
        </div>
        <main key={selectedKey && detail?.key}>
          {selectedKey && detail ? (
            // The previous tool stays visible while the selected tool loads, so its actions are disabled.
            <ToolPane
              callApi={callApi}
              detail={detail}
              taskRunner={{ ...taskRunner, isBusy: isBusy || detail.key !== selectedKey }}
              onApproved={selectNextPending}
              onEditingChange={setEditing}
              requestConfirmation={setConfirmation}
            />
          ) : (
            <OverviewPane callApi={callApi} overview={overview} onSelect={selectTool} onStart={startReview} />
          )}
        </main>
      </div>
      {confirmation && <ConfirmationDialog {...confirmation} onClose={() => setConfirmation(undefined)} />}
    </>
  );
}
