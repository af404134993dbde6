import { readFileSync, realpathSync, statSync } from "node:fs";
import path from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { InputError, OptionError } from "../../errors/input-error.js";
import { formatMegabytes, LIMITS, LimitError } from "../../errors/limits.js";
import { isAbsoluteUrl } from "../../http/urls.js";
import { type DownloadSource, downloadDocument, formatDisplayUrl } from "./download.js";

export interface SpecLocation {
  /** A file path or a URL. */
  spec: string;
  headers?: Record<string, string>;
  /** The path of a private CA certificate file. */
  ca?: string;
  source?: DownloadSource;
  /** Directories and URL prefixes that a `$ref` may target, in addition to the spec's directory. */
  allowRefs?: string[];
}

/** Reads a spec and its referenced documents, restricted to the spec's directory and `allowRefs`. */
export interface SpecReader {
  url: URL;
  bytes: Buffer;
  readDocument(url: URL): Promise<Buffer>;
}

export async function openSpec(location: SpecLocation): Promise<SpecReader> {
  const specUrl = isAbsoluteUrl(location.spec) ? parseUrl(location.spec) : undefined;
  const displayName = specUrl ? formatDisplayUrl(specUrl) : location.spec;
  let [totalBytes, fileCount] = [0, 1];
  function countBytes(byteCount: number): void {
    totalBytes += byteCount;
    if (totalBytes <= LIMITS.specBytes) return;
    const message = fileCount > 1 ? "the spec and its referenced files are too large" : "the file is too large";
    throw new LimitError(displayName, message, formatMegabytes(LIMITS.specBytes));
  }
  const options = {
    countBytes,
    headers: location.headers ?? {},
    origin: specUrl?.origin,
    source: location.source,
    ca: location.ca && readLocalFile(location.ca, countBytes).toString(),
  };
  const rootDocument = specUrl
    ? await downloadDocument(specUrl, { ...options, canFollowRedirect: (target) => isAbsoluteUrl(target.href) })
    : { bytes: readLocalFile(location.spec, countBytes), url: pathToFileURL(realpathSync(location.spec)) };
  const allowedRoots = [new URL(".", rootDocument.url), ...(location.allowRefs ?? []).map(resolveAllowedRoot)];
  const isAllowed = (url: URL) => allowedRoots.some((rootUrl) => containsUrl(rootUrl, url));

  async function readDocument(url: URL): Promise<Buffer> {
    if (++fileCount > LIMITS.specFiles)
      throw new LimitError(displayName, "the spec references too many files", LIMITS.specFiles);
    if (isAbsoluteUrl(url.href)) {
      if (isAllowed(url)) return (await downloadDocument(url, { ...options, canFollowRedirect: isAllowed })).bytes;
      throw new InputError(
        "source_unavailable",
        `${formatDisplayUrl(url)} is a remote URL outside the allowed prefixes. Add it to allowRefs in mcpgen.yaml.`,
        { action: "allowRef", value: url.origin },
      );
    }
    if (url.protocol !== "file:" || url.host)
      throw new InputError("source_unavailable", `${url.href} is not a local file or an HTTP URL.`);
    const file = fileURLToPath(url);
    const relativePath = path.relative("", file);
    // `url` is checked before any file system access, and again after symbolic links are resolved.
    if (
      !isAllowed(url) ||
      (statSync(file, { throwIfNoEntry: false }) && !isAllowed(pathToFileURL(realpathSync(file))))
    ) {
      throw new InputError(
        "source_unavailable",
        `${relativePath} is outside the spec's directory. Add its directory to allowRefs in mcpgen.yaml.`,
        { action: "allowRef", value: path.dirname(relativePath) },
      );
    }
    return readLocalFile(relativePath, countBytes);
  }
  return { ...rootDocument, readDocument };
}

function parseUrl(text: string): URL {
  if (!URL.canParse(text)) throw new InputError("source_unavailable", `${text.split("?")[0]}: invalid URL.`);
  return new URL(text);
}

function resolveAllowedRoot(allowedLocation: string): URL {
  if (isAbsoluteUrl(allowedLocation)) return parseUrl(allowedLocation);
  if (!statSync(allowedLocation, { throwIfNoEntry: false }))
    throw new OptionError("allowRefs", `${allowedLocation}: no such directory.`);
  return pathToFileURL(realpathSync(allowedLocation));
}

/** Hidden files and directories under `rootUrl`, such as `.env` and `.git`, are excluded. */
function containsUrl(rootUrl: URL, url: URL): boolean {
  if (url.protocol !== rootUrl.protocol || url.host !== rootUrl.host) return false;
  const prefix = rootUrl.pathname.replace(/\/?$/, "/");
  if (url.pathname === rootUrl.pathname) return true;
  return url.pathname.startsWith(prefix) && !/(^|\/)(\.|%2e)|%2f|%5c/i.test(url.pathname.slice(prefix.length));
}

function readLocalFile(file: string, countBytes: (byteCount: number) => void): Buffer {
  const stats = statSync(file, { throwIfNoEntry: false });
  if (!stats) throw new InputError("source_unavailable", `${file}: no such file.`);
  if (!stats.isFile())
    throw new InputError(
      "source_unavailable",
      `${file}: not a file. Pass a JSON or YAML file (the root document of a multi-file spec).`,
    );
  countBytes(stats.size);
  return readFileSync(file);
}
