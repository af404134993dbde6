import {
  existsSync,
  linkSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmdirSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { InputError } from "../errors/input-error.js";
import { JOURNAL_FILE } from "../runtime/index.js";
import { computeHash } from "./lock.js";
import { readFileIfExists, WORK_DIRECTORY } from "./project-directory.js";
import type { ProjectUpdate } from "./update.js";

const LOCK_TIMEOUT_MS = 120_000;

interface Journal {
  /** The staged file name of each path is its index in this array. */
  writes: string[];
  removals: string[];
  /** The hash of each file before the commit, or null if the file did not exist. */
  previous?: Record<string, string | null>;
}

/** Runs `callback` under the project's write lock, after replaying the journal of any interrupted commit. */
export async function runWithProjectLock<T>(directory: string, callback: () => Promise<T>): Promise<T> {
  using _lock = await acquireLock(path.join(directory, WORK_DIRECTORY));
  replayJournal(directory);
  return await callback();
}

export function hasPendingTransaction(directory: string): boolean {
  return existsSync(getJournalPath(directory));
}

export function assertNoPendingTransaction(directory: string): void {
  if (hasPendingTransaction(directory))
    throw new InputError("project_outdated", `${directory}: a generation is running or was interrupted.`, {
      action: "generate",
      value: directory,
    });
}

/**
 * Stages all writes first, so that ENOSPC cannot leave a partial update. After the journal is written, only renames and
 * removals remain, and the next run replays them if they are interrupted.
 */
export function commitFiles(directory: string, { writes, removals }: Pick<ProjectUpdate, "writes" | "removals">): void {
  if (writes.size + removals.length === 0) return;
  const stagingDirectory = getStagingDirectory(directory);
  try {
    mkdirSync(stagingDirectory, { recursive: true });
    for (const [index, content] of [...writes.values()].entries())
      writeFileSync(path.join(stagingDirectory, String(index)), content);
    for (const file of writes.keys()) mkdirSync(path.dirname(path.join(directory, file)), { recursive: true });
    const previousHashes = Object.fromEntries(
      [...writes.keys(), ...removals].map((file) => [file, hashFile(directory, file)]),
    );
    const journal: Journal = { writes: [...writes.keys()], removals, previous: previousHashes };
    writeFileSync(path.join(stagingDirectory, "draft"), JSON.stringify(journal));
    renameSync(path.join(stagingDirectory, "draft"), getJournalPath(directory));
  } finally {
    replayJournal(directory);
  }
}

function replayJournal(directory: string): void {
  const stagingDirectory = getStagingDirectory(directory);
  if (hasPendingTransaction(directory)) {
    const journal: Journal = JSON.parse(readFileSync(getJournalPath(directory), "utf8"));
    const { writes, removals, previous: previousHashes } = journal;
    // The journal is untrusted input, because it may come from a cloned repository.
    const outsidePath = [...writes, ...removals].find(
      (file) => path.isAbsolute(file) || file.split(/[\\/]/).includes(".."),
    );
    if (outsidePath)
      throw new InputError(
        "invalid_project",
        `${getJournalPath(directory)}: the path ${outsidePath} is outside the project. Delete the journal file.`,
      );
    // Preserves a file that was edited after the interruption. The next generation handles it like any other edit.
    const isUnedited = (file: string): boolean =>
      !previousHashes || [null, previousHashes[file]].includes(hashFile(directory, file));
    for (const [index, file] of writes.entries()) {
      const stagedFile = path.join(stagingDirectory, String(index));
      if (existsSync(stagedFile) && isUnedited(file)) renameSync(stagedFile, path.join(directory, file));
    }
    for (const file of removals.filter(isUnedited)) {
      rmSync(path.join(directory, file), { force: true });
      for (let parent = path.dirname(file); parent !== "."; parent = path.dirname(parent))
        removeDirectoryIfEmpty(path.join(directory, parent));
    }
    rmSync(getJournalPath(directory));
  }
  rmSync(stagingDirectory, { recursive: true, force: true });
}

function hashFile(directory: string, file: string): string | null {
  const bytes = readFileIfExists(path.join(directory, file));
  return bytes ? computeHash(bytes) : null;
}

/** The lock file contains the holder's process ID, so that a killed process's lock can be taken over immediately. */
async function acquireLock(workDirectory: string): Promise<Disposable> {
  const [lockFile, claimFile] = [path.join(workDirectory, "turn"), path.join(workDirectory, `claim-${process.pid}`)];
  for (const deadline = Date.now() + LOCK_TIMEOUT_MS; Date.now() < deadline; await sleep(50)) {
    try {
      mkdirSync(workDirectory, { recursive: true });
      writeFileSync(claimFile, String(process.pid));
      if (existsSync(lockFile) && !isProcessRunning(Number(readFileSync(lockFile, "utf8")))) rmSync(lockFile);
      linkSync(claimFile, lockFile);
      const staleClaims = readdirSync(workDirectory).filter(
        (name) => name.startsWith("claim-") && !isProcessRunning(Number(name.slice(6))),
      );
      for (const name of staleClaims) rmSync(path.join(workDirectory, name), { force: true });
      return {
        [Symbol.dispose]() {
          rmSync(lockFile, { force: true });
          removeDirectoryIfEmpty(workDirectory);
        },
      };
    } catch (error) {
      if (!/^(EEXIST|ENOENT)$/.test((error as NodeJS.ErrnoException).code ?? "")) throw error;
    } finally {
      rmSync(claimFile, { force: true });
    }
  }
  throw new InputError(
    "conflict",
    `${lockFile}: timed out after ${LOCK_TIMEOUT_MS / 1000} s waiting for the project lock. If no other mcpgen process is running, delete this file.`,
  );
}

function isProcessRunning(pid: number): boolean {
  try {
    return pid !== process.pid && process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "EPERM";
  }
}

function removeDirectoryIfEmpty(directory: string): void {
  try {
    rmdirSync(directory);
  } catch {
    // The directory is not empty, or was already removed.
  }
}

function getStagingDirectory(directory: string): string {
  return path.dirname(getJournalPath(directory));
}

function getJournalPath(directory: string): string {
  return path.join(directory, JOURNAL_FILE);
}

export async function recoverPendingTransaction(directory: string | undefined): Promise<void> {
  if (directory !== undefined && hasPendingTransaction(directory)) await runWithProjectLock(directory, async () => {});
}
