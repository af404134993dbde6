import path from "node:path";
import { isObject } from "../../json/values.js";

/** The document fields required to resolve a reference. */
interface LocatedDocument {
  /** The retrieval URI. */
  url: URL;
  value: unknown;
}

const SPEC_EXTENSIONS = [".yaml", ".json", ".yml"];

/** Returns a lookup key for `url` that is independent of its fragment and percent-encoding. */
export function getDocumentKey(url: URL): string {
  return url.href.replace(/#.*/, "").replace(/%([0-7][0-9a-f])/gi, (escapeSequence) => decodeURI(escapeSequence));
}

/** Returns the base URI for a document's references: its `$self`, or otherwise its retrieval URI. */
export function getBaseUri({ url, value }: LocatedDocument): URL {
  return (isObject(value) && typeof value.$self === "string" && URL.parse(value.$self, url.href)) || url;
}

/** Returns the `$id` if it starts a new schema resource. A fragment-only `$id` does not. */
export function getSchemaId(value: unknown): string | undefined {
  return isObject(value) && typeof value.$id === "string" && /^[^#]/.test(value.$id) ? value.$id : undefined;
}

/**
 * Returns the candidate URLs for `uriReference` in priority order. A URI is only an identifier, so if `document` was
 * copied from its `$self` location, its sibling documents are expected at the same relative paths.
 */
export function listCandidateUrls(uriReference: string, baseUri: URL, document: LocatedDocument): URL[] {
  const selfUri = getBaseUri(document);
  const target = URL.parse(uriReference, baseUri.href);
  const candidateUrls = [target];
  if (selfUri !== document.url && target?.protocol === selfUri.protocol && target.host === selfUri.host) {
    const relativePath = path.posix.relative(path.posix.dirname(`${selfUri.pathname}_`), target.pathname);
    const suffixes = path.posix.extname(relativePath) ? [""] : ["", ...SPEC_EXTENSIONS];
    candidateUrls.push(...suffixes.map((suffix) => URL.parse(`./${relativePath}${suffix}`, document.url.href)));
  }
  return [...candidateUrls, URL.parse(uriReference, document.url.href)].filter((url) => url !== null);
}
