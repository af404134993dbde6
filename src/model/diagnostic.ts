import type { Hint } from "./hint.js";

export interface SourceLocation {
  file: string;
  line?: number;
  /** A JSON pointer into the file. */
  pointer?: string;
}

/** A non-fatal input error. The affected part of the input is skipped. */
export interface Diagnostic {
  location: SourceLocation;
  cause: string;
  remedy?: string;
  hint?: Hint;
  /** The operation that is skipped because of the error. */
  skipped?: string;
}
