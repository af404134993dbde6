import path from "node:path";
import { setTimeout } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import SwaggerParser from "@apidevtools/swagger-parser";
import { InputError } from "../../errors/input-error.js";
import { LimitError } from "../../errors/limits.js";
import { isObject } from "../../json/values.js";
import { getBaseUri, getDocumentKey, getSchemaId, listCandidateUrls } from "./base-uris.js";
import { DocumentSet } from "./document-set.js";
import { formatDisplayUrl } from "./download.js";
import { SpecNode } from "./node.js";
import { parseDocument } from "./parse-document.js";
import type { SpecReader } from "./reader.js";
import { detectUnsupportedDocument } from "./unsupported-formats.js";

const EXTERNAL_REFERENCE_PATTERN = /\$ref["']?\s*:\s*(?![\s"']*#)/;
const IDENTIFIER_PATTERN = /\$(id|self)\b/;
const MAPPED_FILE_PATTERN = /\.(json|ya?ml)[#"'\s,}]/;

/** Loads a spec and all transitively referenced documents. `overlays` apply before references are followed. */
export async function loadDocuments(
  reader: SpecReader,
  displayName: string,
  overlays: SpecNode[],
): Promise<DocumentSet> {
  const { url, bytes } = reader;
  let { text, value, duplicateKeys } = parseDocument(bytes, displayName);
  assertOpenApiVersion(value, displayName);
  if (overlays.length > 0) {
    value = (await import("./overlay.js")).applyOverlays(value, overlays);
    text = JSON.stringify(value);
  }
  const documents = new DocumentSet({ url, bytes, file: getDisplayPath(url, url), value, duplicateKeys });
  // Scanning a large spec for references costs as much as parsing it, and most specs have no external references.
  const hasMappedFile = text.includes("discriminator") && MAPPED_FILE_PATTERN.test(text);
  if (hasMappedFile || EXTERNAL_REFERENCE_PATTERN.test(text)) await resolveDocuments(documents, text, reader);
  return documents;
}

/**
 * swagger-parser finds the references and reads their documents through `reader`. Its `bundle` and `$refs.get` are not
 * used, since they skip aliases and discard the file and key that name a definition and locate a diagnostic.
 */
async function resolveDocuments(documents: DocumentSet, specText: string, reader: SpecReader): Promise<void> {
  let pendingCount = 0;
  let fatalError: unknown;

  async function readDocument({ url: location }: { url: string }): Promise<object> {
    const url = parseDocumentUrl(location);
    if (!url || fatalError || documents.documentsByUrl.has(getDocumentKey(url))) return {};
    const file = getDisplayPath(url, reader.url);
    pendingCount++;
    try {
      const bytes = await reader.readDocument(url);
      const { text, value, duplicateKeys } = parseDocument(bytes, file);
      const document = { url, file, bytes, value, duplicateKeys };
      documents.addDocument(document);
      return createParserInput(SpecNode.createRoot(documents, document), text);
    } catch (error) {
      const { syscall, code } = error as NodeJS.ErrnoException;
      const readError = syscall
        ? new InputError("source_unavailable", `${file}: cannot read the file (${code}).`)
        : error;
      if (readError instanceof LimitError || !(readError instanceof InputError)) fatalError ??= readError;
      else documents.errorsByUrl.set(getDocumentKey(url), readError);
      return {};
    } finally {
      pendingCount--;
    }
  }

  // The Swagger 2.0 wrapper bypasses swagger-parser's rejection of OpenAPI 3.2 and its rewriting of `servers`.
  const spec = { swagger: "2.0", ...createParserInput(SpecNode.createRoot(documents), specText) };
  // swagger-parser traverses a resolver's result to measure it, so `readDocument` is registered as a parser.
  const confinedParser = { canParse: true, allowEmpty: true, parse: readDocument };
  const options: object = {
    resolve: { file: false, http: false, any: { canRead: true, read: () => "" } },
    parse: { json: false, yaml: false, text: false, binary: false, confinedParser },
    // `reader` enforces separate limits, and reports them with a location.
    maxExternalDocuments: Infinity,
  };
  try {
    await SwaggerParser.resolve(reader.url.href, spec as never, options);
  } catch {
    // An invalid URI rejects before the other reads finish. `SpecNode` reports it if an operation uses it.
    do await setTimeout(10);
    while (pendingCount > 0);
  }
  if (fatalError) throw fatalError;
}

/**
 * Returns the document for swagger-parser, with the references that it does not recognize. A document with identifiers
 * is replaced by its references, since swagger-parser ignores `$self` and aborts on an invalid `$id`.
 */
function createParserInput(root: SpecNode, text: string): object {
  const hasIdentifiers = IDENTIFIER_PATTERN.test(text);
  const urls = hasIdentifiers || text.includes("discriminator") ? indexDocument(root, hasIdentifiers) : [];
  const references = urls.map(({ href }) => ({ $ref: href }));
  const shouldTraverse = !hasIdentifiers && EXTERNAL_REFERENCE_PATTERN.test(text);
  return { document: shouldTraverse ? root.value : undefined, references };
}

/** Registers the identifiers of a document. Returns the URLs in its mappings, and in each `$ref` if `hasIdentifiers`. */
function indexDocument(root: SpecNode, hasIdentifiers: boolean): URL[] {
  const { document, documents } = root;
  const pointersByUri = new Map([[getDocumentKey(getBaseUri(document)), ""]]);
  const candidateLists: URL[][] = [];
  function visitNode(node: SpecNode): void {
    if (getSchemaId(node.value)) pointersByUri.getOrInsert(getDocumentKey(node.getBaseUri()), node.pointer);
    const references = node.key === "discriminator" ? listMappedReferences(node) : [];
    if (hasIdentifiers && node.reference) references.push(node.reference);
    for (const reference of references)
      if (!reference.startsWith("#")) candidateLists.push(listCandidateUrls(reference, node.getBaseUri(), document));
    for (const [key, member] of Object.entries(node.value ?? {}))
      if (typeof member === "object") visitNode(node.get(key));
  }
  visitNode(root);
  for (const [uri, pointer] of pointersByUri) {
    // Documents load concurrently, so a duplicate identifier is resolved by URL order to keep the result deterministic.
    const existingUrl = documents.identifiers.get(uri)?.document.url;
    if (!existingUrl || document.url.href < existingUrl.href) documents.identifiers.set(uri, { document, pointer });
  }
  return candidateLists.filter(([target]) => target && !pointersByUri.has(getDocumentKey(target))).flat();
}

/** The other `mapping` values are schema names. */
function listMappedReferences(discriminator: SpecNode): string[] {
  return [...discriminator.get("mapping").getMembers(), discriminator.get("defaultMapping")].flatMap(({ value }) =>
    typeof value === "string" && /[/#]|\.(json|ya?ml)$/.test(value) ? value : [],
  );
}

/** Returns undefined for an unsupported scheme, or a file path with a null byte or malformed percent-encoding. */
function parseDocumentUrl(location: string): URL | undefined {
  try {
    const url = new URL(location);
    const hasNullByte = url.protocol === "file:" && !url.host && fileURLToPath(url).includes("\0");
    return /^(https?|file):$/.test(url.protocol) && !hasNullByte ? url : undefined;
  } catch {
    return undefined;
  }
}

function getDisplayPath(url: URL, rootUrl: URL): string {
  if (url.protocol !== "file:" || rootUrl.protocol !== "file:" || url.host) return formatDisplayUrl(url);
  return path.relative(path.dirname(fileURLToPath(rootUrl)), fileURLToPath(url)).replaceAll(path.sep, "/");
}

function assertOpenApiVersion(value: unknown, file: string): void {
  const fields = isObject(value) ? value : {};
  const version = fields.openapi ?? fields.swagger;
  if (typeof version === "string" || typeof version === "number") {
    if (/^(2(\.0)*|3(\.[0-2](\..*)?)?)$/.test(String(version).trim())) return;
    throw new InputError(
      "invalid_input",
      `${file}: unsupported version ${JSON.stringify(version)} (expected Swagger 2.0 or OpenAPI 3.0, 3.1 or 3.2).`,
    );
  }
  const cause = detectUnsupportedDocument(value) ?? 'missing top-level "openapi" or "swagger" version field.';
  const action = "overlay" in fields ? "passOverlay" : "arazzo" in fields ? "passArazzo" : undefined;
  throw new InputError("invalid_input", `${file}: not an OpenAPI description: ${cause}`, action && { action });
}
