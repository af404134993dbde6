import { type ChildProcess, fork } from "node:child_process";
import { DatabaseError, type DatabaseErrorKind, type QueryResult, type Session } from "./driver.js";
import type { Statement } from "./fragment.js";

export type EngineResponse = QueryResult | { errorKind: DatabaseErrorKind; message: string };

/** A session with an embedded engine, which runs in a child process because only a kill reliably stops a statement. */
export class ProcessSession implements Session {
  isOpen = true;
  private readonly child: ChildProcess;
  private readonly exitPromise: Promise<void>;
  private resolveResponse?: (response: EngineResponse) => void;

  /** `program` is the file name of a bundle in the same directory as this bundle. */
  constructor(program: string, args: string[] = []) {
    this.child = fork(require.resolve(`./${program}`), args, {
      execArgv: [],
      serialization: "advanced",
      stdio: ["ignore", "ignore", "ignore", "ipc"],
    });
    this.child.on("message", (response) => this.resolveResponse?.(response as EngineResponse));
    this.exitPromise = new Promise<void>((resolve) => this.child.on("exit", resolve).on("error", () => resolve())).then(
      () => {
        this.isOpen = false;
        this.resolveResponse?.({ errorKind: "lost", message: `The ${program} process exited.` });
      },
    );
  }

  async runStatement(statement: Statement): Promise<QueryResult> {
    if (!this.isOpen) throw new DatabaseError("lost", "The database engine process has exited.");
    const response = await new Promise<EngineResponse>((resolve) => {
      this.resolveResponse = resolve;
      this.child.send(statement);
    });
    // A partially read statement would keep its lock on the database file.
    if ("errorKind" in response ? response.errorKind === "too_large" : response.hasMore) await this.close();
    if ("errorKind" in response) throw new DatabaseError(response.errorKind, response.message);
    return response;
  }

  close(): Promise<void> {
    this.isOpen = false;
    this.child.ref();
    this.child.kill("SIGKILL");
    return this.exitPromise;
  }

  setIdle(isIdle: boolean): void {
    for (const handle of [this.child, this.child.channel]) handle?.[isIdle ? "unref" : "ref"]();
  }
}
