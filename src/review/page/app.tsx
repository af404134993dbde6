import type { JSX } from "preact";
import { useEffect, useMemo, useState } from "preact/hooks";
import type { Access } from "../../model/access.js";
import { createApiClient, useQuery } from "./api.js";
import { Button } from "./components.js";
import { ReviewLayout } from "./review-layout.js";
import { useTaskRunner } from "./task-runner.js";

const POLL_INTERVAL_MS = 1500;

/** Polls the server and reloads the overview whenever the project changes on disk. */
export function App(): JSX.Element {
  const [access, setAccess] = useState<Access>();
  const [reloadCount, setReloadCount] = useState(0);
  const reloadOverview = (): void => setReloadCount((count) => count + 1);
  const callApi = useMemo(() => createApiClient(access), [access]);
  const { value: overview, error } = useQuery(() => callApi("overview"), [callApi, reloadCount]);
  const taskRunner = useTaskRunner(reloadOverview);
  useEffect(() => {
    if (taskRunner.isBusy || !overview) return;
    document.title = `${overview.title} · mcpgen review`;
    const pollForChanges = async (): Promise<void> => {
      if (!document.hidden && (error || (await callApi("stateHash").catch(() => "")) !== overview.stateHash))
        reloadOverview();
    };
    const timer = setInterval(pollForChanges, POLL_INTERVAL_MS);
    return () => clearInterval(timer);
  }, [overview, error, taskRunner.isBusy]);

  if (!overview) return <p class={error ? "empty error-text" : "empty"}>{error ?? "Loading the project…"}</p>;
  const handleRegenerate = (): void => taskRunner.runRegeneration(() => callApi("regenerate"), "Regenerated.");
  const { notice } = taskRunner;
  return (
    <>
      {(error ?? overview.staleReason) && (
        <div class="banner" role="alert">
          {error ?? overview.staleReason}
          {!error && <Button label="Regenerate" disabled={taskRunner.isBusy} onClick={handleRegenerate} />}
        </div>
      )}
      {/* Actions are disabled while the server is unreachable. */}
      <ReviewLayout
        callApi={callApi}
        overview={overview}
        taskRunner={error ? { ...taskRunner, isBusy: true } : taskRunner}
        onAccessChange={setAccess}
      />
      <div role="status">
        {notice && <Button label={notice.text} class={`notice ${notice.kind}`} onClick={taskRunner.dismissNotice} />}
      </div>
    </>
  );
}
