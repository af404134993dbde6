import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { getOwnProperty } from "../../json/values.js";
import { escapeInvisibleCharacters } from "../../text/invisible-characters.js";
import type { DiffSegment } from "../changes.js";
import type { ToolDetail } from "../web/views.js";
import { Button, Card, ChipList, FindingList, ListingView, SECTION_LABELS } from "./components.js";

type DetailProps = { detail: ToolDetail };
type Entry = [label: string, content: string | DiffSegment[]];

export function ToolView({ detail, onAccept }: DetailProps & { onAccept?(rule: string): void }): JSX.Element {
  const getLabel = (path: string): string => getOwnProperty(SECTION_LABELS, path) ?? path;
  const changes = detail.changes.map(({ path, segments }): Entry => [getLabel(path), segments]);
  return (
    <>
      <EntryList title="Changed since approval" kind="highlighted" entries={changes} />
      {detail.findings.length > 0 && (
        <Card title="Findings">
          <FindingList findings={detail.findings} onAccept={onAccept} />
        </Card>
      )}
      <EntryList title="Tables" entries={Object.entries(detail.tables)} />
      <EntryList title="Settings" entries={Object.entries(detail.settings)} />
      <div class="columns">
        <ToolDefinitionCard detail={detail} />
        <SourceOperationsCard detail={detail} />
      </div>
    </>
  );
}

function EntryList({ title, kind, entries }: { title: string; kind?: string; entries: Entry[] }): JSX.Element | null {
  return entries.length === 0 ? null : (
    <Card title={title} kind={kind}>
      <dl class="changes">
        {entries.map(([label, content]) => (
          <div key={label}>
            <dt class="muted">{escapeInvisibleCharacters(label)}</dt>
            <dd class="preformatted">
              {typeof content === "string" ? escapeInvisibleCharacters(content) : content.map(renderSegment)}
            </dd>
          </div>
        ))}
      </dl>
    </Card>
  );
}

function renderSegment({ text, change }: DiffSegment, index: number): JSX.Element {
  const Element = change === "added" ? "ins" : change === "removed" ? "del" : "span";
  return <Element key={index}>{escapeInvisibleCharacters(text)}</Element>;
}

function ToolDefinitionCard({ detail: { listing, fallbackWarnings, unabridgedArguments } }: DetailProps): JSX.Element {
  const [isRaw, setRaw] = useState(false);
  const toggleButton = <Button label="JSON" class="small" aria-pressed={isRaw} onClick={() => setRaw(!isRaw)} />;
  return (
    <Card title="Tool definition" aside={toggleButton}>
      {isRaw ? (
        <pre>{escapeInvisibleCharacters(JSON.stringify(listing, null, 2))}</pre>
      ) : (
        <ListingView listing={listing} />
      )}
      <Details summary="“Do not use” text for callers with other toolsets" text={fallbackWarnings.join("\n")} />
      <Details summary="Full argument schemas from search_tools" text={unabridgedArguments.join("\n")} />
    </Card>
  );
}

function Details({ summary, text, isOpen }: { summary: string; text?: string; isOpen?: boolean }): JSX.Element | null {
  return text ? (
    <details open={isOpen}>
      <summary>{summary}</summary>
      <p class="preformatted">{escapeInvisibleCharacters(text)}</p>
    </details>
  ) : null;
}

export function SourceOperationsCard({ detail: { endpoints, grouping, results } }: DetailProps): JSX.Element {
  return (
    <Card title="Source operations">
      {endpoints.length === 0 && <p class="muted">This is a custom tool, defined in src/custom.</p>}
      {grouping.length > 0 && <p class="grouping">{grouping.join(" ")}</p>}
      {endpoints.map(({ id, summary, description, role, target }) => {
        const [method, ...pathSegments] = id.split(" ");
        const { fields = [] } = results.find(({ operation }) => operation === id) ?? {};
        return (
          <div class="endpoint" key={id}>
            <code>
              <b>{method}</b> {escapeInvisibleCharacters(pathSegments.join(" "))}
            </code>
            <p>{escapeInvisibleCharacters(summary ?? "")}</p>
            {target && <pre>{escapeInvisibleCharacters(target)}</pre>}
            {endpoints.length > 1 && <p class="muted">{role}</p>}
            <Details summary="Upstream description" text={description} isOpen={endpoints.length === 1} />
            {fields.length > 0 && (
              <details>
                <summary>Result fields ({fields.length})</summary>
                <ChipList values={fields} />
              </details>
            )}
          </div>
        );
      })}
    </Card>
  );
}
