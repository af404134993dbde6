import { useEffect, useState } from "preact/hooks";
import type { Access } from "../../model/access.js";
import type { ReviewActions } from "../web/actions.js";

type ActionInput<Name extends keyof ReviewActions> = Parameters<ReviewActions[Name]["handleAction"]>[0];
type ActionOutput<Name extends keyof ReviewActions> = Awaited<ReturnType<ReviewActions[Name]["handleAction"]>>;

export type ApiClient = <Name extends keyof ReviewActions>(
  name: Name,
  input?: ActionInput<Name>,
) => Promise<ActionOutput<Name>>;

export function createApiClient(access: Access | undefined): ApiClient {
  return async (name, input) => {
    const response = await fetch(`/api/${name}`, {
      method: "POST",
      headers: { authorization: `Bearer ${location.hash.slice(1)}` },
      body: JSON.stringify({ ...input, access }),
    }).catch(() => {
      throw new Error("The review server is unreachable. Restart mcpgen review --web and open the URL that it prints.");
    });
    const body = await response.json();
    if (!response.ok) throw new Error(body.error);
    return body;
  };
}

interface QueryState<Value> {
  value?: Value;
  error?: string;
}

/** Calls `fetchValue` when `dependencies` change. Keeps the last value while loading, and ignores stale responses. */
export function useQuery<Value>(
  fetchValue: () => Promise<Value | undefined>,
  dependencies: unknown[],
  delayMs = 0,
): QueryState<Value> {
  const [state, setState] = useState<QueryState<Value>>({});
  useEffect(() => {
    let isLatest = true;
    const timer = setTimeout(async () => {
      try {
        const value = await fetchValue();
        if (isLatest) setState({ value });
      } catch (error) {
        if (isLatest) setState(({ value }) => ({ value, error: (error as Error).message }));
      }
    }, delayMs);
    return () => {
      isLatest = false;
      clearTimeout(timer);
    };
  }, dependencies);
  return state;
}
