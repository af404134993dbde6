import type { JSONRPCMessage } from "@modelcontextprotocol/server";

/** Routes a client message to its open stream, which may be on another replica. */
export class MessageRelay {
  /** Set only if replicas are connected through Redis. */
  broadcastMessage?: (topic: string, message: JSONRPCMessage) => Promise<void>;
  private readonly listeners = new Map<string, (message: JSONRPCMessage) => void>();

  /** Returns a function that unsubscribes `onMessage`. */
  subscribeToTopic(topic: string, onMessage: (message: JSONRPCMessage) => void): () => void {
    this.listeners.set(topic, onMessage);
    return () => {
      if (this.listeners.get(topic) === onMessage) this.listeners.delete(topic);
    };
  }

  /** Returns false only if `topic` certainly has no subscriber. */
  async deliverMessage(topic: string, message: JSONRPCMessage): Promise<boolean> {
    if (this.deliverLocally(topic, message)) return true;
    await this.broadcastMessage?.(topic, message);
    return this.broadcastMessage !== undefined;
  }

  deliverLocally(topic: string, message: JSONRPCMessage): boolean {
    const onMessage = this.listeners.get(topic);
    onMessage?.(message);
    return onMessage !== undefined;
  }
}

/** Every topic includes `caller.id`, so that a caller cannot respond to or cancel another caller's request. */
export function createTopic(caller: { id: string } | undefined, ...segments: unknown[]): string {
  return JSON.stringify([caller?.id, ...segments]);
}
