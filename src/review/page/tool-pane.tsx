import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { formatCount } from "../../text/format-count.js";
import type { ToolEdit } from "../tool-edit.js";
import type { ToolDetail } from "../web/views.js";
import type { ApiClient } from "./api.js";
import { Button, Tag } from "./components.js";
import type { ConfirmationRequest } from "./confirmation.js";
import { ToolEditor } from "./editor.js";
import { useKeyboardShortcuts } from "./keyboard-shortcuts.js";
import type { TaskRunner } from "./task-runner.js";
import { ToolView } from "./tool-view.js";

interface ToolPaneProps {
  callApi: ApiClient;
  detail: ToolDetail;
  taskRunner: TaskRunner;
  onApproved(): void;
  onEditingChange(isEditing: boolean): void;
  requestConfirmation(request: ConfirmationRequest): void;
}

/** Shows one tool with its approve, revoke, edit and exclude actions. */
export function ToolPane(props: ToolPaneProps): JSX.Element {
  const { callApi, detail, taskRunner, onApproved, onEditingChange, requestConfirmation } = props;
  const { isBusy } = taskRunner;
  const [editedDetail, setEditedDetail] = useState<ToolDetail>();
  const { key, name, fingerprint, status, editableFields } = detail;
  const hasError = detail.maxSeverity === "error";

  function setEditing(baseDetail?: ToolDetail): void {
    setEditedDetail(baseDetail);
    onEditingChange(baseDetail !== undefined);
  }
  function approveTool(): void {
    if (hasError) taskRunner.showNotice(`${name} has a lint error. Fix it before approving the tool.`, true);
    else if (status === "approved") onApproved();
    else
      taskRunner.runTask(async () => {
        const { skippedTools } = await callApi("approve", { tools: [{ key, fingerprint }] });
        if (skippedTools.length > 0) throw new Error(`${name} has a lint error, so it was not approved.`);
        onApproved();
        return `Approved ${name}.`;
      });
  }
  const saveEdit = (edit: ToolEdit, baseDetail: ToolDetail): void =>
    taskRunner.runRegeneration(async () => {
      const result = await callApi("edit", { key, edit, baseConfig: baseDetail.editableFields?.baseConfig });
      setEditing();
      return result;
    }, "Saved mcpgen.yaml and regenerated the project.");
  const acceptFinding = (rule: string): void =>
    requestConfirmation({
      title: "Accept this finding?",
      text: `This adds "${rule}" to the accept list of ${name} in mcpgen.yaml. Findings of that rule will no longer block approval.`,
      confirmLabel: "Accept",
      onConfirm: () => saveEdit({ accept: [...(editableFields?.baseConfig?.accept ?? []), rule] }, detail),
    });
  const excludeTool = (): void =>
    requestConfirmation({
      title: `Exclude ${name}?`,
      text: "This removes the tool's operations from the server. To restore them, remove the tool name from exclude in mcpgen.yaml.",
      confirmLabel: "Exclude",
      onConfirm: () => taskRunner.runRegeneration(() => callApi("exclude", { key }), `Excluded ${name}.`),
    });
  const revokeApproval = (): void =>
    taskRunner.runTask(() => callApi("revoke", { key }).then(() => `${name} is no longer approved.`));
  const startEdit = (): void => setEditing(detail);
  useKeyboardShortcuts(!editedDetail && !isBusy, {
    a: approveTool,
    e: editableFields && startEdit,
    u: status === "approved" ? revokeApproval : undefined,
    x: detail.canExclude ? excludeTool : undefined,
  });

  return (
    <article aria-label={name}>
      <header class="heading">
        <div>
          <h2 class="code">{name}</h2>
          <p class="tags">
            <Tag kind={status} /> <Tag kind={detail.effect} />
            <span class="muted">
              {detail.toolset} · {detail.isListed ? "listed" : "search only"} · {formatCount(detail.tokens, "token")}
            </span>
          </p>
        </div>
        {!editedDetail && (
          <div class="actions">
            {detail.canExclude && <Button label="Exclude" shortcut="x" disabled={isBusy} onClick={excludeTool} />}
            {editableFields && <Button label="Edit" shortcut="e" disabled={isBusy} onClick={startEdit} />}
            {status === "approved" ? (
              <Button label="Revoke" shortcut="u" disabled={isBusy} onClick={revokeApproval} />
            ) : (
              <Button
                label="Approve"
                shortcut="a"
                class="primary"
                disabled={isBusy || hasError}
                onClick={approveTool}
              />
            )}
          </div>
        )}
      </header>
      {editedDetail?.editableFields ? (
        <ToolEditor
          callApi={callApi}
          detail={editedDetail}
          editableFields={editedDetail.editableFields}
          isBusy={isBusy}
          onSave={(edit) => saveEdit(edit, editedDetail)}
          onClose={() => setEditing()}
        />
      ) : (
        <ToolView detail={detail} onAccept={editableFields && acceptFinding} />
      )}
    </article>
  );
}
