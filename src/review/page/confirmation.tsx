import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { Button } from "./components.js";

export interface ConfirmationRequest {
  title: string;
  text: string;
  confirmLabel: string;
  onConfirm(): void;
}

export function ConfirmationDialog({ onClose, ...request }: ConfirmationRequest & { onClose(): void }): JSX.Element {
  const dialogRef = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => dialogRef.current?.showModal(), []);
  function handleConfirm(): void {
    onClose();
    request.onConfirm();
  }
  return (
    <dialog ref={dialogRef} onClose={onClose} aria-label={request.title}>
      <h2>{request.title}</h2>
      <p>{request.text}</p>
      <div class="actions">
        <Button label={request.confirmLabel} class="primary" onClick={handleConfirm} />
        <Button label="Cancel" onClick={onClose} />
      </div>
    </dialog>
  );
}
