import type { Step, Tool } from "../../model/tool.js";
import { getOperationRef, type OperationDispatcher } from "../backend.js";
import { ToolError } from "../errors.js";
import type { ListPage } from "../results/page.js";

/** If signing is enabled, binds each cursor of `page` to the caller and the operation. */
export function signPageCursors(page: ListPage, tool: Tool, step: Step, dispatcher: OperationDispatcher): ListPage {
  const { signer } = dispatcher;
  if (!signer) return page;
  const getNextCursor = (returnedCount: number): string | undefined => {
    const cursor = page.getNextCursor(returnedCount);
    return cursor && signer.signText(cursor, getSignatureScope(tool, step, dispatcher));
  };
  return { ...page, getNextCursor };
}

export function verifyCursor(
  signedCursor: string | undefined,
  tool: Tool,
  step: Step,
  dispatcher: OperationDispatcher,
): string | undefined {
  const { signer } = dispatcher;
  if (!signer || !signedCursor) return signedCursor ?? undefined;
  const cursor = signer.verifyText(signedCursor, getSignatureScope(tool, step, dispatcher));
  if (cursor !== undefined) return cursor;
  throw new ToolError(
    "Invalid cursor: not issued to this caller for this list. Pass next_cursor unchanged, or omit it for the first page.",
  );
}

function getSignatureScope(tool: Tool, step: Step, { caller }: OperationDispatcher): unknown[] {
  return ["cursor", caller?.id, getOperationRef(tool, step)];
}
