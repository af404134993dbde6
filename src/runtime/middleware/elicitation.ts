import { randomUUID } from "node:crypto";
import {
  type ElicitRequestFormParams,
  inputRequired,
  inputResponse,
  type ServerContext,
} from "@modelcontextprotocol/server";
import { mapValues } from "../../json/values.js";
import { getSourceClaimValues } from "../caller.js";
import { CallRejectedError, getErrorMessage, InputRequiredError } from "../errors.js";
import type { Service } from "../service.js";
import type { ConfirmationRequest } from "./confirmation.js";
import { HmacSigner } from "./hmac-signer.js";

const CONFIRMATION_TIMEOUT_MS = 600_000;
const INPUT_REQUEST_KEY = "confirmation";

const processSigner = new HmacSigner();
const usedNonces = new Set<string>();

/** Prompts the user through MCP elicitation. Returns true if the user confirms. */
export function elicitConfirmation(
  confirmation: ConfirmationRequest,
  { mcpReq }: ServerContext,
  service: Service,
): Promise<boolean> {
  // Only requests of protocol revision 2026-07-28 have `envelope`.
  return mcpReq.envelope ? elicitByRetry(confirmation, mcpReq, service) : elicitByRequest(confirmation, mcpReq);
}

/** For the 2025 revisions: the call blocks while the server sends an `elicitation/create` request. */
async function elicitByRequest({ text }: ConfirmationRequest, mcpReq: ServerContext["mcpReq"]): Promise<boolean> {
  const options = { signal: mcpReq.signal, timeout: CONFIRMATION_TIMEOUT_MS };
  try {
    return isConfirmed(await mcpReq.send({ method: "elicitation/create", params: createForm(text) }, options));
  } catch (error) {
    const message = `Call not executed: the confirmation request failed (${getErrorMessage(error)}).`;
    throw new CallRejectedError("unconfirmed", message);
  }
}

/**
 * For revision 2026-07-28: the call returns an input request, and the client retries it with the response. A response
 * is single-use and bound to the caller, tenant, tool and arguments.
 */
async function elicitByRetry(
  confirmation: ConfirmationRequest,
  mcpReq: ServerContext["mcpReq"],
  service: Service,
): Promise<boolean> {
  const signer = service.signer ?? processSigner;
  const { caller, tool, args } = confirmation;
  const claimValues = getSourceClaimValues(caller, service.definition);
  const serverName = service.definition.name;
  const signingContext = [INPUT_REQUEST_KEY, serverName, caller?.id, claimValues, tool, sortKeysDeep(args)];
  const state = mcpReq.requestState<string>();
  const response = inputResponse(mcpReq.inputResponses, INPUT_REQUEST_KEY);
  if (state === undefined || response.kind !== "elicit") {
    const requestState = signer.signText(`${Date.now() + CONFIRMATION_TIMEOUT_MS}:${randomUUID()}`, signingContext);
    const inputRequests = { [INPUT_REQUEST_KEY]: inputRequired.elicit(createForm(confirmation.text)) };
    throw new InputRequiredError(inputRequired({ inputRequests, requestState }));
  }
  const nonce = signer.verifyText(state, signingContext);
  const remainingMs = Number.parseInt(nonce ?? "", 10) - Date.now();
  if (!nonce || !(remainingMs > 0) || !(await (service.consumeTicket ?? consumeNonceLocally)(nonce, remainingMs))) {
    const cause = "the confirmation was already used, has expired or belongs to another call.";
    throw new CallRejectedError("unconfirmed", `Call not executed: ${cause} Retry to request a new one.`);
  }
  return isConfirmed(response);
}

function createForm(message: string): ElicitRequestFormParams {
  // Require a field, because some clients automatically accept an empty form.
  const properties = { confirm: { type: "boolean", title: "Confirm" } } as const;
  return { message, requestedSchema: { type: "object", properties, required: ["confirm"] } };
}

function isConfirmed({ action, content }: { action: string; content?: Record<string, unknown> }): boolean {
  return action === "accept" && content?.confirm === true;
}

/** A client may reorder object keys when it retries a call. */
function sortKeysDeep(value: unknown): unknown {
  if (typeof value !== "object" || value === null) return value;
  if (Array.isArray(value)) return value.map(sortKeysDeep);
  return mapValues(Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1))), sortKeysDeep);
}

function consumeNonceLocally(nonce: string, ttlMs: number): boolean {
  if (usedNonces.has(nonce)) return false;
  usedNonces.add(nonce);
  setTimeout(() => usedNonces.delete(nonce), ttlMs).unref();
  return true;
}
