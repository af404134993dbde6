import { useEffect, useState } from "preact/hooks";
import type { RegenerationResult } from "../review-store.js";

const NOTICE_DURATION_MS = 3000;

interface Notice {
  text: string;
  kind: "busy" | "success" | "failed";
}

/** Runs tasks that modify the project, and holds their status notice. */
export interface TaskRunner {
  isBusy: boolean;
  notice?: Notice;
  /** `task` resolves to the success message. */
  runTask(task: () => Promise<string>, progressText?: string): void;
  /** Runs a `task` that regenerates the project. Warnings remain visible until dismissed. */
  runRegeneration(task: () => Promise<RegenerationResult>, message: string): void;
  showNotice(text: string, isFailure?: boolean): void;
  dismissNotice(): void;
}

export function useTaskRunner(onSettled: () => void): TaskRunner {
  const [isBusy, setBusy] = useState(false);
  const [notice, setNotice] = useState<Notice>();
  const dismissNotice = (): void => setNotice(undefined);
  const showNotice: TaskRunner["showNotice"] = (text, isFailure) =>
    setNotice({ text, kind: isFailure ? "failed" : "success" });
  useEffect(() => {
    const timer = notice?.kind === "success" ? setTimeout(dismissNotice, NOTICE_DURATION_MS) : undefined;
    return () => clearTimeout(timer);
  }, [notice]);

  async function runTask(task: () => Promise<string>, progressText?: string): Promise<void> {
    setBusy(true);
    if (progressText) setNotice({ text: progressText, kind: "busy" });
    await task().then(showNotice, (error: Error) => showNotice(error.message, true));
    setBusy(false);
    onSettled();
  }
  const runRegeneration: TaskRunner["runRegeneration"] = (task, message) =>
    runTask(async () => {
      const { warnings } = await task();
      if (warnings.length > 0) throw new Error([message, ...warnings].join(" "));
      return message;
    }, "Regenerating…");
  return { isBusy, notice, runTask, runRegeneration, showNotice, dismissNotice };
}
