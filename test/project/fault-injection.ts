import fs from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import path from "node:path";

/** The `fs` functions through which a generation modifies files. The first four allocate disk space. */
const FS_WRITE_FUNCTIONS = [
  "writeFileSync",
  "mkdirSync",
  "linkSync",
  "copyFileSync",
  "renameSync",
  "rmSync",
  "rmdirSync",
];

export interface FileOperation {
  name: string;
  requiresDiskSpace: boolean;
  /** Simulates an interrupted write by writing half of the content. */
  applyPartialWrite(): void;
}

/** Calls `onBeforeOperation` before each modification under `directory`, until the result is disposed. */
export function interceptFileOperations(directory: string, onBeforeOperation: (operation: FileOperation) => void) {
  const originalFunctions = Object.fromEntries(FS_WRITE_FUNCTIONS.map((name) => [name, fs[name]]));
  let isIntercepting = false;
  for (const [index, name] of FS_WRITE_FUNCTIONS.entries()) {
    fs[name] = (file, ...args) => {
      const isNoOp = name === "mkdirSync" && fs.existsSync(file);
      if (!isIntercepting && !isNoOp && String(file).startsWith(directory)) {
        isIntercepting = true;
        try {
          onBeforeOperation({
            name: `${name} ${path.relative(directory, file)}`,
            requiresDiskSpace: index < 4,
            applyPartialWrite() {
              if (name === "writeFileSync") originalFunctions[name](file, args[0].slice(0, args[0].length / 2));
            },
          });
        } finally {
          isIntercepting = false;
        }
      }
      return originalFunctions[name](file, ...args);
    };
  }
  syncBuiltinESMExports();
  return {
    [Symbol.dispose]() {
      Object.assign(fs, originalFunctions);
      syncBuiltinESMExports();
    },
  };
}
