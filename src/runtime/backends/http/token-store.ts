import { createHash } from "node:crypto";
import { chmodSync, mkdirSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import path from "node:path";
import { DatabaseSync } from "node:sqlite";
import { setTimeout as sleep } from "node:timers/promises";
import { getErrorMessage, SetupError, ToolError } from "../../errors.js";
import type { ServerSettings } from "../../settings.js";

const STATE_DIRECTORIES: Record<string, string> = { darwin: "Library/Application Support", win32: "AppData/Local" };
const SQLITE_BUSY = 5;
const LOCK_POLL_INTERVAL_MS = 40;
/** Preallocated when an entry is opened, so that saving a rotated token succeeds even if the disk fills up. */
const RESERVED_BYTES = 32 * 1024;

/** The stored token of one grant. The entry is locked exclusively until `close` is called or the process exits. */
export interface TokenEntry {
  readonly refreshToken?: string;
  /** The write is atomic, and durable on return. */
  saveToken(refreshToken: string): void;
  close(): void;
}

/**
 * Locks the entry that `key` identifies, and verifies that it is writable. Each entry is a SQLite file, because SQLite
 * has atomic commits and a file lock that the operating system releases when a process is killed.
 */
export async function openTokenEntry(key: string[], settings: ServerSettings): Promise<TokenEntry> {
  const keyHash = createHash("sha256").update(JSON.stringify(key)).digest("hex").slice(0, 32);
  const file = path.join(getStateDirectory(settings), "tokens", `${keyHash}.db`);
  // The lock holder may make two token requests.
  const deadline = performance.now() + 2 * settings.timeoutMs;
  for (;;) {
    try {
      createPrivateFile(file);
      return lockEntry(file);
    } catch (error) {
      if ((error as { errcode?: number }).errcode !== SQLITE_BUSY) {
        throw new SetupError(
          "missing_setting",
          ["MCP_STATE_DIR"],
          `Request not sent: the token store ${file} cannot be opened (${getErrorMessage(error)}). ` +
            "The server operator must set MCP_STATE_DIR to a writable, persistent directory.",
        );
      }
      if (performance.now() > deadline)
        throw new ToolError(`Request not sent: another process holds the lock on ${file}. Retry the call.`);
      await sleep(LOCK_POLL_INTERVAL_MS * (1 + Math.random()));
    }
  }
}

/** The default is outside the project, so that tokens stay out of git, images and packages and survive upgrades. */
function getStateDirectory({ getVariable, projectDirectory = "" }: ServerSettings): string {
  const configuredDirectory = getVariable("MCP_STATE_DIR");
  if (configuredDirectory) return path.resolve(projectDirectory, configuredDirectory);
  // MCP clients may not forward XDG_STATE_HOME, so honoring it could give the server and the CLI different stores.
  return path.join(homedir(), STATE_DIRECTORIES[process.platform] ?? ".local/state", "mcpgen");
}

function createPrivateFile(file: string): void {
  const directory = path.dirname(file);
  // MCP_STATE_DIR may be inside a repository.
  if (mkdirSync(directory, { recursive: true, mode: 0o700 }))
    writeFileSync(path.join(directory, ".gitignore"), "*\n", { mode: 0o600 });
  try {
    // Never open an existing file here: closing any descriptor for it releases this process's POSIX locks.
    writeFileSync(file, "", { flag: "wx", mode: 0o600 });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "EEXIST") throw error;
    chmodSync(file, 0o600);
  }
}

function lockEntry(file: string): TokenEntry {
  const database = new DatabaseSync(file);
  try {
    // In exclusive locking mode, the lock and the journal file persist after the commit.
    database.exec(`
      PRAGMA locking_mode = EXCLUSIVE;
      PRAGMA secure_delete = ON;
      BEGIN EXCLUSIVE;
      CREATE TABLE IF NOT EXISTS entry (id INTEGER PRIMARY KEY, tokens TEXT, reserved BLOB);
      INSERT OR IGNORE INTO entry (id) VALUES (1);
      UPDATE entry SET reserved = randomblob(${RESERVED_BYTES});
      COMMIT;
      UPDATE entry SET reserved = NULL;`);
    const tokensJson = database.prepare("SELECT tokens FROM entry").get()?.tokens;
    return {
      refreshToken: typeof tokensJson === "string" ? JSON.parse(tokensJson).refreshToken : undefined,
      saveToken: (refreshToken) =>
        database.prepare("UPDATE entry SET tokens = ?").run(JSON.stringify({ refreshToken })),
      close: () => database.close(),
    };
  } catch (error) {
    database.close();
    throw error;
  }
}
