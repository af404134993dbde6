import { formatDiagnostic, formatLocation } from "../../errors/diagnostics.js";
import type { InputError } from "../../errors/input-error.js";
import { LIMITS, LimitError } from "../../errors/limits.js";
import type { Diagnostic, SourceLocation } from "../../model/diagnostic.js";
import { getDocumentKey } from "./base-uris.js";
import type { DuplicateWarning } from "./duplicate-keys.js";

export interface SpecDocument {
  url: URL;
  /** The path for messages. It is relative to the spec's directory, so that it is identical on every machine. */
  file: string;
  bytes: Buffer;
  value: unknown;
  duplicateKeys?: DuplicateWarning[];
}

/** The documents of one spec, with the diagnostics and the node count from reading them. */
export class DocumentSet {
  readonly documentsByUrl = new Map<string, SpecDocument>();
  readonly errorsByUrl = new Map<string, InputError>();
  /** The location of the value that each `$self` or `$id` URI identifies. */
  readonly identifiers = new Map<string, { document: SpecDocument; pointer: string }>();
  /** Keyed by text, since a shared component is read once per use. */
  private readonly diagnostics = new Map<string, Diagnostic>();
  byteCount = 0;
  nodeCount = 0;

  constructor(readonly entry: SpecDocument) {
    this.addDocument(entry);
  }

  addDocument(document: SpecDocument): void {
    this.documentsByUrl.set(getDocumentKey(document.url), document);
    this.byteCount += document.bytes.length;
    for (const { line, cause } of document.duplicateKeys ?? [])
      this.addDiagnostic({ location: { file: document.file, line }, cause });
  }

  addDiagnostic(diagnostic: Diagnostic): void {
    this.diagnostics.set(`${diagnostic.skipped} ${formatDiagnostic(diagnostic)}`, diagnostic);
  }

  /** Returns and clears the diagnostics. */
  drainDiagnostics(): Diagnostic[] {
    const diagnostics = [...this.diagnostics.values()];
    this.diagnostics.clear();
    return diagnostics;
  }

  /** Enforces the node limit, since references, aliases and `allOf` can expand a small file beyond available memory. */
  countNodes(nodeCount: number, node: { location: SourceLocation }): void {
    const maxNodeCount = Math.min(LIMITS.visitedNodes.base + this.byteCount, LIMITS.visitedNodes.max);
    this.nodeCount += nodeCount;
    if (this.nodeCount <= maxNodeCount) return;
    const limit = `${maxNodeCount.toLocaleString("en")} nodes for a document of this size`;
    throw new LimitError(formatLocation(node.location), "references, aliases or allOf expand to too many nodes", limit);
  }
}
