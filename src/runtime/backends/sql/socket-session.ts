import type { Socket } from "node:net";
import { DatabaseError, MAX_RESULT_BYTES, type QueryResult, type Session } from "./driver.js";
import type { Statement } from "./fragment.js";

export interface SocketConnection {
  socket: Socket;

  sendStatement(statement: Statement): Promise<QueryResult>;
  /** Cancels the running statement out of band, because closing the socket does not stop it. */
  cancelStatement(): Promise<void>;
  /** Closes the connection gracefully. */
  end(): void;
  convertError(error: unknown): DatabaseError;
}

/** A session with a database server. */
export class SocketSession implements Session {
  isOpen = true;
  private receivedBytes = 0;
  private rejectStatement?: (error: DatabaseError) => void;

  constructor(
    private readonly connection: SocketConnection,
    readonly isPooled = false,
  ) {
    connection.socket.on("close", () => {
      this.isOpen = false;
      this.rejectStatement?.(new DatabaseError("lost", "The connection was closed."));
    });
    connection.socket.on("data", ({ length }) => {
      this.receivedBytes += length;
      if (this.receivedBytes <= MAX_RESULT_BYTES) return;
      this.rejectStatement?.(new DatabaseError("too_large", `The result exceeds ${MAX_RESULT_BYTES} bytes.`));
      void this.close();
    });
  }

  async runStatement(statement: Statement): Promise<QueryResult> {
    if (!this.isOpen) throw new DatabaseError("lost", "The connection was closed.");
    this.receivedBytes = 0;
    try {
      const result = await new Promise<QueryResult>((resolve, reject) => {
        this.rejectStatement = reject;
        this.connection.sendStatement(statement).then(resolve, (error) => reject(this.connection.convertError(error)));
      });
      if (result.hasMore) await this.close();
      return result;
    } finally {
      this.rejectStatement = undefined;
    }
  }

  async close(): Promise<void> {
    if (!this.isOpen) return;
    this.isOpen = false;
    if (!this.rejectStatement) return this.connection.end();
    this.connection.socket.destroy();
    // If the cancel request fails, the database-side timeout ends the statement.
    await this.connection.cancelStatement().catch(() => {});
  }

  setIdle(isIdle: boolean): void {
    this.connection.socket[isIdle ? "unref" : "ref"]();
  }
}

/** Classifies network and server-load errors as `unreachable` (retryable), and all other errors as `configuration`. */
export function convertConnectError(
  error: unknown,
  isTransient: (error: NodeJS.ErrnoException) => boolean,
): DatabaseError {
  if (error instanceof DatabaseError) return error;
  const cause = error as NodeJS.ErrnoException;
  const isNetworkError = /^(E(CONN|HOST|NET|ADDR|AI_)\w+|ETIMEDOUT|ENOTFOUND|ENOENT|EPIPE)$/.test(cause.code ?? "");
  // If every address of a host fails, Node throws an AggregateError with an empty message.
  const message = cause.message || String(cause.code);
  const kind = isNetworkError || isTransient(cause) ? "unreachable" : "configuration";
  return new DatabaseError(kind, message, undefined, cause.code);
}
