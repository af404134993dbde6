import type { JSX } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { copyWithValueAtPath, getOwnProperty, isEmpty } from "../../json/values.js";
import { EFFECTS } from "../../plan/access.js";
import { formatCount } from "../../text/format-count.js";
import type { DescriptionSection } from "../item.js";
import type { ToolEdit } from "../tool-edit.js";
import type { ToolDetail } from "../web/views.js";
import { type ApiClient, useQuery } from "./api.js";
import { Button, Card, FindingList, ListingView, SECTION_LABELS } from "./components.js";
import { useKeyboardShortcuts } from "./keyboard-shortcuts.js";
import { SourceOperationsCard } from "./tool-view.js";

interface ToolEditorProps {
  callApi: ApiClient;
  /** The tool's state when the edit began. */
  detail: ToolDetail;
  editableFields: NonNullable<ToolDetail["editableFields"]>;
  isBusy: boolean;
  onSave(edit: ToolEdit): void;
  onClose(): void;
}

const DEBOUNCE_MS = 150;

export function ToolEditor({ callApi, detail, editableFields, isBusy, onSave, onClose }: ToolEditorProps): JSX.Element {
  const [edit, setEdit] = useState<ToolEdit>({});
  const nameInputRef = useRef<HTMLInputElement>(null);
  const { value: preview, error } = useQuery(() => callApi("preview", { key: detail.key, edit }), [edit], DEBOUNCE_MS);
  const isChanged = Object.values(edit).some((value) => typeof value === "string" || !isEmpty(value));
  const canSave = isChanged && !isBusy;
  useLayoutEffect(() => nameInputRef.current?.focus(), []);
  useKeyboardShortcuts(!isChanged, { Escape: onClose });

  /** Text equal to `originalText` is removed from `edit`, so that the field still tracks the spec. */
  const updateField = (path: string[], text: string | null, originalText?: string): void =>
    setEdit((previousEdit) => copyWithValueAtPath(previousEdit, path, text === originalText ? undefined : text));
  function handleSave(event: Event): void {
    event.preventDefault();
    if (canSave) onSave(edit);
  }
  const { findings, listing } = preview ?? detail;
  const { before = detail.tokens, after = before } = preview?.tokens ?? {};
  const tokenDelta = after === before ? "" : ` (${after > before ? "+" : "−"}${Math.abs(after - before)})`;
  const tokenLabel = <output class="tokens">{formatCount(after, "token") + tokenDelta}</output>;
  return (
    <div class="columns">
      <form
        class="card editor"
        aria-label="Edit"
        onSubmit={handleSave}
        onKeyDown={(event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && handleSave(event)}
      >
        <div class="pair">
          <label>
            Name
            <input
              ref={nameInputRef}
              class="code"
              spellcheck={false}
              value={edit.name ?? detail.name}
              onInput={(event) => updateField(["name"], event.currentTarget.value, detail.name)}
            />
          </label>
          <label>
            Effect
            <select
              value={edit.effect ?? detail.effect}
              onChange={(event) => updateField(["effect"], event.currentTarget.value, detail.effect)}
            >
              {EFFECTS.map((effect) => (
                <option key={effect}>{effect}</option>
              ))}
            </select>
          </label>
        </div>
        {(Object.keys(SECTION_LABELS) as DescriptionSection[]).map((section) => {
          const [text, originalText] = [edit.description?.[section], editableFields.sections[section]];
          return (
            <div class="field" key={section}>
              <label>
                {SECTION_LABELS[section]}
                <textarea
                  value={text === null ? "" : (text ?? originalText)}
                  placeholder={text === null ? "Saving restores the generated text." : undefined}
                  onInput={(event) => updateField(["description", section], event.currentTarget.value, originalText)}
                />
              </label>
              {editableFields.overriddenSections.includes(section) && (
                <Button label="Reset" class="small" onClick={() => updateField(["description", section], null)} />
              )}
            </div>
          );
        })}
        {!isEmpty(editableFields.arguments) && <h3>Arguments</h3>}
        {Object.entries(editableFields.arguments).map(([name, originalText]) => (
          <label key={name}>
            <code>{name}</code>
            <textarea
              value={getOwnProperty(edit.arguments, name) ?? originalText}
              onInput={(event) => updateField(["arguments", name], event.currentTarget.value, originalText)}
            />
          </label>
        ))}
        <div class="actions">
          <Button label="Save and regenerate" shortcut="Ctrl ↵" type="submit" class="primary" disabled={!canSave} />
          <Button label="Cancel" onClick={onClose} />
        </div>
      </form>
      <div>
        <Card title="Findings">
          {error && <p class="error-text">{error}</p>}
          <FindingList findings={findings} />
          {!error && findings.length === 0 && <p class="success">✓ No lint findings.</p>}
        </Card>
        <Card title="Tool definition preview" aside={tokenLabel}>
          <ListingView listing={listing} />
        </Card>
        <SourceOperationsCard detail={detail} />
      </div>
    </div>
  );
}
