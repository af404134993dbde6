import type { JSX } from "preact";
import type { Access } from "../../model/access.js";
import { ACCESS_LEVELS } from "../../plan/access.js";
import { formatCount } from "../../text/format-count.js";
import { escapeInvisibleCharacters } from "../../text/invisible-characters.js";
import type { ReviewOverview } from "../web/views.js";
import { Button } from "./components.js";
import { isPending } from "./filters.js";

interface TopBarProps {
  overview: ReviewOverview;
  onShowOverview(): void;
  onAccessChange(access: Access): void;
}

export function TopBar({ overview, onShowOverview, onAccessChange }: TopBarProps): JSX.Element {
  const { title, rows, access, projectAccess } = overview;
  const approvedCount = rows.filter((row) => !isPending(row)).length;
  return (
    <header class="top">
      <h1>{escapeInvisibleCharacters(title)}</h1>
      <Button label="Overview" onClick={onShowOverview} />
      <label class="progress">
        <progress value={approvedCount} max={rows.length} />
        {formatCount(approvedCount)} of {formatCount(rows.length)} approved
      </label>
      <fieldset class="switch" aria-label="Access level">
        <span class="muted">Access</span>
        {ACCESS_LEVELS.map((level) => (
          <Button
            key={level}
            label={level}
            aria-pressed={level === access}
            title={level === projectAccess ? "The project's default access level" : undefined}
            onClick={() => onAccessChange(level)}
          />
        ))}
      </fieldset>
      <Button aria-label="Toggle light or dark theme" onClick={toggleTheme}>
        <span class="theme" />
      </Button>
    </header>
  );
}

function toggleTheme(): void {
  const { style } = document.documentElement;
  const isDark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = isDark ? "light" : "dark";
}
