import type { JSX } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { escapeInvisibleCharacters } from "../../text/invisible-characters.js";
import type { ToolRowData } from "../web/views.js";
import { Button, Tag } from "./components.js";

/** Must equal the height of `.row` in layout.css. */
const ROW_HEIGHT_PX = 56;
const OVERSCAN_ROW_COUNT = 10;

interface ToolListProps {
  rows: ToolRowData[];
  selectedKey?: string;
  onSelect(key: string): void;
  onClear(): void;
}

/** A virtualized list: only the rows near the viewport are rendered. */
export function ToolList({ rows, selectedKey, onSelect, onClear }: ToolListProps): JSX.Element {
  const containerRef = useRef<HTMLDivElement>(null);
  const [scrollTop, setScrollTop] = useState(0);
  const selectedIndex = rows.findIndex(({ key }) => key === selectedKey);
  useLayoutEffect(() => {
    const element = containerRef.current;
    if (!element || selectedIndex < 0) return;
    const minScrollTop = (selectedIndex + 1) * ROW_HEIGHT_PX - element.clientHeight;
    element.scrollTop = Math.min(Math.max(element.scrollTop, minScrollTop), selectedIndex * ROW_HEIGHT_PX);
  }, [selectedIndex]);

  const renderedRowCount = Math.ceil(screen.height / ROW_HEIGHT_PX) + 2 * OVERSCAN_ROW_COUNT;
  const firstVisibleIndex = Math.floor(scrollTop / ROW_HEIGHT_PX);
  const startIndex = Math.max(0, Math.min(firstVisibleIndex - OVERSCAN_ROW_COUNT, rows.length - renderedRowCount));
  return (
    <div class="rows" ref={containerRef} onScroll={(event) => setScrollTop(event.currentTarget.scrollTop)}>
      {rows.length === 0 && (
        <p class="empty">
          No tool matches. <Button label="Show all" class="small" onClick={onClear} />
        </p>
      )}
      <ul
        aria-label="Tools"
        style={{ height: `${rows.length * ROW_HEIGHT_PX}px`, paddingTop: `${startIndex * ROW_HEIGHT_PX}px` }}
      >
        {rows.slice(startIndex, startIndex + renderedRowCount).map((row) => (
          <ToolRow key={row.key} row={row} isSelected={row.key === selectedKey} onSelect={onSelect} />
        ))}
      </ul>
    </div>
  );
}

type ToolRowProps = { row: ToolRowData; isSelected?: boolean } & Pick<ToolListProps, "onSelect">;

export function ToolRow({ row, isSelected, onSelect }: ToolRowProps): JSX.Element {
  return (
    <li>
      <Button class="row" aria-current={isSelected} onClick={() => onSelect(row.key)}>
        <span class={`status-icon ${row.status}`} role="img" aria-label={row.status} title={row.status} />
        <code class="name">{row.name}</code>
        <span class="tags">
          {row.maxSeverity && row.maxSeverity !== "note" && <Tag kind={row.maxSeverity} />}
          {row.effect !== "read" && <Tag kind={row.effect} />}
        </span>
        <span class="row-description">{escapeInvisibleCharacters(row.description)}</span>
      </Button>
    </li>
  );
}
