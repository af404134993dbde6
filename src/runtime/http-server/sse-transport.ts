import type { ServerResponse } from "node:http";
import { type JSONRPCMessage, ProtocolErrorCode, type RequestId, type Transport } from "@modelcontextprotocol/server";
import { startEventStream } from "./http-messages.js";

const DISCONNECTED_MESSAGE = "the client has disconnected";

/** One HTTP+SSE stream. Running calls continue after it closes, so that no workflow stops between two writes. */
export class SseTransport implements Transport {
  onmessage?: Transport["onmessage"];
  onclose?: () => void;
  private readonly writeEvent: ReturnType<typeof startEventStream>;
  /** The IDs of pending requests in each direction. */
  private readonly clientRequestIds = new Set<unknown>();
  private readonly serverRequestIds = new Set<RequestId | undefined>();

  constructor(
    private readonly response: ServerResponse,
    private readonly streamSessionId: string,
    private readonly disconnectedTransports: Set<Transport>,
  ) {
    this.writeEvent = startEventStream(response);
    response.once("close", () => {
      if (this.clientRequestIds.size > 0) disconnectedTransports.add(this);
      // Fail pending server requests, because no response can arrive after the session ends.
      const error = { code: ProtocolErrorCode.InternalError, message: DISCONNECTED_MESSAGE };
      for (const id of this.serverRequestIds) this.receiveMessage({ jsonrpc: "2.0", id, error });
    });
  }

  async start(): Promise<void> {
    // A relative URL also works behind a proxy that adds a path prefix.
    this.writeEvent(`messages?sessionId=${this.streamSessionId}`, "endpoint");
  }

  receiveMessage(message: JSONRPCMessage): void {
    if (!("method" in message)) this.serverRequestIds.delete(message.id);
    else if ("id" in message) this.clientRequestIds.add(message.id);
    else if (message.method === "notifications/cancelled") this.clientRequestIds.delete(message.params?.requestId);
    this.onmessage?.(message);
  }

  async send(message: JSONRPCMessage): Promise<void> {
    if (!("method" in message)) {
      this.clientRequestIds.delete(message.id);
      if (this.clientRequestIds.size === 0) this.disconnectedTransports.delete(this);
    } else if ("id" in message) {
      if (this.response.destroyed) throw new Error(DISCONNECTED_MESSAGE);
      this.serverRequestIds.add(message.id);
    }
    if (!this.response.destroyed) this.writeEvent(JSON.stringify(message));
  }

  async close(): Promise<void> {
    this.response.end();
  }
}
