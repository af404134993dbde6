import type { Notice } from "../errors/input-error.js";

/** Receives everything that a use case reports besides its result. */
export interface Logger {
  warn(notice: Notice): void;
  /** Called at the start of each stage of a generation. */
  reportProgress?(stage: string): void;
}
