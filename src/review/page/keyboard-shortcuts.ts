import { useLayoutEffect } from "preact/hooks";

/** Binds `shortcuts` by `KeyboardEvent.key`. Form fields, open dialogs and modifier keys take precedence. */
export function useKeyboardShortcuts(isEnabled: boolean, shortcuts: Record<string, (() => unknown) | undefined>): void {
  useLayoutEffect(() => {
    function handleKeyDown(event: KeyboardEvent): void {
      const field = (event.target as HTMLElement).closest<HTMLElement>("input, textarea, select");
      if (document.querySelector("dialog[open]") || event.ctrlKey || event.metaKey || event.altKey) return;
      if (field && event.key === "Escape") {
        // By default, Escape also clears a search input.
        event.preventDefault();
        field.blur();
      }
      const runShortcut = isEnabled && (!field || event.key === "Escape") && shortcuts[event.key];
      if (!runShortcut) return;
      event.preventDefault();
      // Only navigation keys auto-repeat, so holding a key cannot approve several tools.
      if (!event.repeat || /^(j|k|Arrow)/.test(event.key)) runShortcut();
    }
    addEventListener("keydown", handleKeyDown);
    return () => removeEventListener("keydown", handleKeyDown);
  });
}
