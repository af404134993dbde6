import querystring from "node:querystring";
import { formatLocation } from "../../errors/diagnostics.js";
import { LIMITS, LimitError } from "../../errors/limits.js";
import { formatJsonPointer, parseJsonPointer } from "../../json/pointer.js";
import { getOwnProperty, isObject } from "../../json/values.js";
import type { Diagnostic, SourceLocation } from "../../model/diagnostic.js";
import type { Hint } from "../../model/hint.js";
import { getBaseUri, getDocumentKey, getSchemaId, listCandidateUrls } from "./base-uris.js";
import type { DocumentSet, SpecDocument } from "./document-set.js";

type DiagnosticDetails = Pick<Diagnostic, "remedy" | "hint" | "skipped">;

/** An invalid or unsupported construct. The caller that catches it determines how much of the spec is skipped. */
export class SpecError extends Error {
  constructor(
    readonly node: SpecNode,
    message: string,
    readonly hint?: Hint,
  ) {
    super(message);
  }
}

/** Returns undefined if `callback` throws a `SpecError`, which becomes a diagnostic if `details` is passed. */
export function catchSpecError<T>(callback: () => T, details?: DiagnosticDetails): T | undefined {
  try {
    return callback();
  } catch (error) {
    if (!(error instanceof SpecError)) throw error;
    if (details) error.node.reportDiagnostic(error.message, error.hint ? { ...details, hint: error.hint } : details);
    return undefined;
  }
}

const DESCRIPTION_KEY_PATTERN = /^(description|summary)$/;

/** A spec value with its location. Any value may have the wrong type, so every accessor validates the type. */
export class SpecNode {
  constructor(
    readonly value: unknown,
    readonly document: SpecDocument,
    readonly documents: DocumentSet,
    private readonly parent?: SpecNode,
    readonly key = "",
  ) {}

  static createRoot(documents: DocumentSet, document = documents.entry): SpecNode {
    return new SpecNode(document.value, document, documents);
  }

  get exists(): boolean {
    return this.value !== undefined && this.value !== null;
  }

  get location(): SourceLocation {
    return { file: this.document.file, pointer: this.pointer };
  }

  get pointer(): string {
    return this.parent ? this.parent.pointer + formatJsonPointer([this.key]) : "";
  }

  get(key: string): SpecNode {
    const container =
      typeof this.value === "object" && this.value ? (this.value as Record<string, unknown>) : undefined;
    return new SpecNode(getOwnProperty(container, key), this.document, this.documents, this, key);
  }

  /** Returns a node for each property of an object, with the property name as its `key`. */
  getMembers(): SpecNode[] {
    const keys = isObject(this.value) ? Object.keys(this.value) : [];
    this.countNodes(keys.length);
    return keys.map((key) => this.get(key));
  }

  getItems(): SpecNode[] {
    if (!Array.isArray(this.value)) return [];
    this.countNodes(this.value.length);
    return this.value.map((_, index) => this.get(String(index)));
  }

  countNodes(nodeCount: number): void {
    this.documents.countNodes(nodeCount, this);
  }

  /** Numbers are converted to strings, because YAML parses `version: 1.2` and `name: 404` as numbers. */
  getString(key: string): string | undefined {
    const value = isObject(this.value) ? this.value[key] : undefined;
    if (typeof value !== "string" && typeof value !== "number") return undefined;
    const text = DESCRIPTION_KEY_PATTERN.test(key)
      ? String(value).slice(0, LIMITS.descriptionChars)
      : this.validateNameLength(key, String(value));
    return text.trim() || undefined;
  }

  getStrings(key: string): string[] {
    return [this.get(key).value]
      .flat()
      .flatMap((item) => (typeof item === "string" ? this.validateNameLength(key, item) : []));
  }

  getBoolean(key: string): boolean | undefined {
    const value = isObject(this.value) ? this.value[key] : undefined;
    const normalizedValue = typeof value === "string" ? value.toLowerCase() : value;
    if (normalizedValue === true || normalizedValue === "true" || normalizedValue === "yes") return true;
    return normalizedValue === false || normalizedValue === "false" || normalizedValue === "no" ? false : undefined;
  }

  get reference(): string | undefined {
    return isObject(this.value) && typeof this.value.$ref === "string" ? this.value.$ref : undefined;
  }

  /** Follows the `$ref` chain of this node and returns the final target. */
  resolve(): SpecNode {
    let node: SpecNode = this;
    for (let hopCount = 0; node.reference !== undefined; hopCount++)
      node = node.followReference(node.reference, hopCount);
    return node;
  }

  /** Returns the target of `reference`, resolved relative to this node. */
  followReference(reference: string, hopCount = 0): SpecNode {
    if (hopCount === LIMITS.referenceChain)
      throw this.createError(
        `$ref "${reference}" is circular, or its chain reaches the limit of ${LIMITS.referenceChain} references.`,
      );
    this.countNodes(1);
    const [uriReference = "", fragment = ""] = reference.split(/#(.*)/s);
    // Some specs use pointers relative to the document root even inside a schema that has an `$id`.
    const resources = uriReference
      ? [this.findResource(uriReference, reference)]
      : [this.getResource(), this.getRoot(this.document)];
    const isPointer = fragment === "" || fragment.startsWith("/");
    for (const resource of resources) {
      const target = isPointer ? resource.resolvePointer(fragment, hopCount) : resource.findAnchor(fragment);
      if (target?.exists) return target;
    }
    throw this.createError(`Cannot resolve $ref "${reference}": the target does not exist.`);
  }

  tryResolve(details?: DiagnosticDetails): SpecNode | undefined {
    return catchSpecError(() => this.resolve(), details);
  }

  tryFollowReference(reference: string, details?: DiagnosticDetails): SpecNode | undefined {
    return catchSpecError(() => this.followReference(reference), details);
  }

  /** Returns the root node of every loaded document, starting with the entry document. */
  listDocumentRoots(): SpecNode[] {
    return [...this.documents.documentsByUrl.values()].map((document) => this.getRoot(document));
  }

  getRoot(document = this.documents.entry): SpecNode {
    return SpecNode.createRoot(this.documents, document);
  }

  /** Whether the entry document's OpenAPI version is at least `version`. */
  isVersionAtLeast(version: string): boolean {
    return (this.getRoot().getString("openapi") ?? "2").localeCompare(version, "en", { numeric: true }) >= 0;
  }

  /** Wraps `value`, which belongs to the same document, in a node without a location. */
  wrapValue(value: unknown): SpecNode {
    return new SpecNode(value, this.document, this.documents);
  }

  createError(message: string): SpecError {
    return new SpecError(this, message);
  }

  createLimitError(reason: string, limit: string | number): LimitError {
    return new LimitError(formatLocation(this.location), reason, limit);
  }

  reportDiagnostic(cause: string, details?: DiagnosticDetails): void {
    this.documents.addDiagnostic({ location: this.location, cause, ...details });
  }

  getBaseUri(): URL {
    const parentUri = this.parent?.getBaseUri() ?? getBaseUri(this.document);
    const id = getSchemaId(this.value);
    return (id !== undefined && URL.parse(id, parentUri.href)) || parentUri;
  }

  private validateNameLength(key: string, text: string): string {
    if (text.length <= LIMITS.nameChars) return text;
    throw this.get(key).createLimitError("the value is too long", `${LIMITS.nameChars} characters`);
  }

  /** Returns the nearest enclosing schema with an `$id`, or the document root. */
  private getResource(): SpecNode {
    if (getSchemaId(this.value) !== undefined) return this;
    return this.parent?.getResource() ?? (this.value === this.document.value ? this : this.getRoot(this.document));
  }

  private findResource(uriReference: string, reference: string): SpecNode {
    const { identifiers, documentsByUrl, errorsByUrl } = this.documents;
    const uris = listCandidateUrls(uriReference, this.getBaseUri(), this.document).map(getDocumentKey);
    for (const uri of uris) {
      const { document = documentsByUrl.get(uri), pointer = "" } = identifiers.get(uri) ?? {};
      if (document) return parseJsonPointer(pointer).reduce((node, key) => node.get(key), this.getRoot(document));
    }
    const readError = uris.map((uri) => errorsByUrl.get(uri)).find(Boolean);
    const isLocalFromRemote = uriReference.startsWith("file:") && this.document.url.protocol !== "file:";
    const fallbackReason = isLocalFromRemote ? "a remote document cannot reference a local file." : "invalid URI.";
    throw new SpecError(
      this,
      `Cannot resolve $ref "${reference}": ${readError?.message ?? fallbackReason}`,
      readError?.hint,
    );
  }

  private resolvePointer(pointer: string, hopCount: number): SpecNode {
    let node: SpecNode = this;
    for (const key of parseJsonPointer(pointer)) {
      // A pointer may traverse a `$ref`, and its tokens may or may not be percent-encoded.
      if (node.reference?.startsWith("#") === false && !node.get(key).exists)
        node = node.followReference(node.reference, hopCount + 1);
      node = node.get(key).exists ? node.get(key) : node.get(querystring.unescape(key));
    }
    return node;
  }

  private findAnchor(name: string): SpecNode | undefined {
    const schemas = [...this.get("components").get("schemas").getMembers(), ...this.get("$defs").getMembers()];
    return schemas.find((schema) => schema.getString("$anchor") === name);
  }
}
