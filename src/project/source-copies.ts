import { existsSync, readFileSync, statSync } from "node:fs";
import path from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { InputError } from "../errors/input-error.js";
import { isAbsoluteUrl } from "../http/urls.js";
import { getOwnProperty, omitIfEmpty, omitUndefined } from "../json/values.js";
import type { LoadedCatalog, SourceDocument } from "../sources/plugin.js";
import type { ProjectConfig, ProjectSourceConfig } from "../sources/registry.js";
import { listConfigKeys } from "../sources/registry.js";
import type { SourceLocationConfig } from "./config-schema.js";
import { getPublicLocation } from "./locations.js";
import { computeHash, hashConfig, type Lock } from "./lock.js";
import { readFileIfExists } from "./project-directory.js";
import { stringifyStableJson } from "./stable-json.js";

type CopyRecord = Lock["copies"][string];

/** Thrown by an offline generation if sources/ has no valid copy of a source. */
export class MissingCopyError extends InputError {
  constructor(readonly sourceName: string) {
    super(
      "project_outdated",
      `sources.${sourceName} in mcpgen.yaml is new or its location changed, so sources/ has no copy of it.`,
      { action: "generateOnline" },
    );
  }
}

/**
 * Returns the files to store under sources/ and their lockfile record. Documents under the main document's directory
 * keep their relative paths.
 */
export function createSourceCopies(
  { catalog, documents, unreadable = [], companions = [] }: LoadedCatalog,
  sourceConfig: ProjectSourceConfig,
): { files: [string, Buffer][]; record: CopyRecord } {
  const [mainDocument, ...referencedDocuments] = documents as [SourceDocument, ...SourceDocument[]];
  const baseUrl = new URL(".", mainDocument.url);
  const usedPaths = new Set<string>();
  const allocateFilePath = (segments: string[]): string => {
    const basePath = ["sources", catalog.name, ...segments.map(sanitizeFileName)].join("/");
    let file = basePath;
    for (let suffix = 2; usedPaths.has(file.toLowerCase()); suffix++) file = basePath.replace(/[^/]*$/, `${suffix}-$&`);
    usedPaths.add(file.toLowerCase());
    return file;
  };
  // Referenced documents are read in parallel, so they are sorted for a deterministic order.
  const orderedDocuments = [
    mainDocument,
    ...referencedDocuments.sort((a, b) =>
      getDocumentKey(a.url, mainDocument.url) < getDocumentKey(b.url, mainDocument.url) ? -1 : 1,
    ),
  ];
  const copies = orderedDocuments.map(({ url, bytes }) => {
    const isUnderBaseUrl = url.host === baseUrl.host && url.pathname.startsWith(baseUrl.pathname);
    const segments = isUnderBaseUrl
      ? url.pathname.slice(baseUrl.pathname.length).split("/")
      : ["elsewhere", path.posix.basename(url.pathname)];
    return { key: getDocumentKey(url, mainDocument.url), file: allocateFilePath(segments), bytes };
  });
  const companionCopies = companions.map(({ url, bytes }) => ({
    file: allocateFilePath([path.posix.basename(url.pathname)]),
    bytes,
  }));
  const copyRecord = omitUndefined({
    kind: catalog.connection.kind,
    main: getDocumentKey(mainDocument.url, mainDocument.url),
    documents: Object.fromEntries(copies.map(({ key, file }) => [key, file])),
    unreadable: omitIfEmpty(
      Object.fromEntries(unreadable.map(({ url, cause }) => [getDocumentKey(url, mainDocument.url), cause])),
    ),
    companions: omitIfEmpty(companionCopies.map(({ file }) => file)),
    locationHash: hashLocation(sourceConfig),
    companionLocations: omitIfEmpty([...(sourceConfig.overlays ?? []), ...(sourceConfig.arazzo ?? [])]),
  });
  return { files: [...copies, ...companionCopies].map(({ file, bytes }) => [file, bytes]), record: copyRecord };
}

/** Returns the copies whose source location is unchanged in `config`, with the command-line `overrides` applied. */
export function selectValidCopies(
  directory: string,
  lock: Lock,
  config: ProjectConfig,
  overrides: Partial<SourceLocationConfig> = {},
): Lock["copies"] {
  const isValidCopy = ([name, copyRecord]: [string, CopyRecord]): boolean => {
    const source = getOwnProperty(config.sources, name);
    if (!source) return false;
    if (copyRecord.locationHash !== undefined)
      return copyRecord.locationHash === hashLocation({ ...source, ...overrides });
    return hashConfig(config) === lock.settings || matchesFormat1Copy(directory, lock, copyRecord, source.spec);
  };
  return Object.fromEntries(Object.entries(lock.copies).filter(isValidCopy));
}

/** Hashes every setting that determines which documents or tables are read. */
function hashLocation(config: ProjectSourceConfig): string {
  const copyKeys = ["spec", ...listConfigKeys("copy")];
  const settings = Object.fromEntries(Object.entries(config).filter(([key]) => copyKeys.includes(key)));
  return computeHash(stringifyStableJson(settings, () => false));
}

/** Lockfile format 1 records no location, so `spec` is compared with the copy's name and, where possible, its content. */
function matchesFormat1Copy(
  directory: string,
  lock: Lock,
  { kind, main: mainKey, documents }: CopyRecord,
  spec: string,
): boolean {
  // The variable's value is not stored in the project and may differ between machines.
  if (/^\$\{\w+\}$/.test(spec)) return true;
  const copyFile = getOwnProperty(documents, mainKey) ?? "";
  if (kind === "sql") {
    const schema = JSON.parse(String(readFileIfExists(path.join(directory, copyFile)) ?? "{}")) as {
      source?: { name: string };
    };
    return schema.source?.name === path.basename(getPublicLocation(spec));
  }
  if (isAbsoluteUrl(spec)) return mainKey === getPublicLocation(spec);
  const specFile = path.resolve(directory, spec);
  const stats = statSync(specFile, { throwIfNoEntry: false });
  if (!stats) return mainKey === encodeURIComponent(path.basename(specFile));
  return stats.isFile() && computeHash(readFileSync(specFile)) === getOwnProperty(lock.files, copyFile);
}

/**
 * Reads a source from its copies. Overlays and Arazzo files are user-maintained, so their copies are used only if the
 * originals are missing.
 */
export function createCopyReader(directory: string, copyRecord: CopyRecord, location: SourceLocationConfig) {
  // A virtual base URL, deep enough for any `..` in a reference. No file is read from it.
  const url = new URL(copyRecord.main, pathToFileURL(path.resolve("/", ...Array(32).fill("source"), "_")));
  const readCopy = (targetUrl: URL): Buffer => {
    const key = getDocumentKey(targetUrl, url);
    const file = getOwnProperty(copyRecord.documents, key);
    if (file === undefined)
      throw new InputError(
        "invalid_project",
        getOwnProperty(copyRecord.unreadable, key) ?? `sources/ has no copy of ${key}.`,
      );
    const bytes = readFileIfExists(path.join(directory, file));
    if (!bytes)
      throw new InputError(
        "invalid_project",
        `${path.join(directory, file)} is missing. Restore it from version control.`,
      );
    return bytes;
  };
  const { overlays = [], arazzo = [] } = location;
  const companionPaths = [...overlays, ...arazzo].map((file, index) => {
    const copyFile = existsSync(file) ? undefined : findCompanionCopy(directory, copyRecord, file, index);
    return copyFile === undefined ? file : path.join(directory, copyFile);
  });
  return {
    location: {
      ...location,
      overlays: companionPaths.slice(0, overlays.length),
      arazzo: companionPaths.slice(overlays.length),
    },
    reader: { url, bytes: readCopy(url), readDocument: async (targetUrl: URL) => readCopy(targetUrl) },
  };
}

/** Returns the copy of the overlay or Arazzo `file`. `index` is its position among the source's companion documents. */
function findCompanionCopy(directory: string, copyRecord: CopyRecord, file: string, index: number): string | undefined {
  const { companions: companionFiles = [], companionLocations } = copyRecord;
  // Lockfile format 1 records only the order and the file names.
  if (!companionLocations)
    return companionFiles[index]?.endsWith(sanitizeFileName(path.basename(getPublicLocation(file))))
      ? companionFiles[index]
      : undefined;
  const isSameFile = (location: string): boolean =>
    location === file || path.resolve(directory, location) === path.resolve(file);
  return companionFiles[companionLocations.findIndex(isSameFile)];
}

/** Returns a machine-independent key for `url`, without credentials or query. */
function getDocumentKey(url: URL, mainUrl: URL): string {
  if (url.protocol !== "file:" || url.host) return url.origin + url.pathname;
  const relativePath = path.relative(
    mainUrl.protocol === "file:" ? path.dirname(fileURLToPath(mainUrl)) : "",
    fileURLToPath(url),
  );
  return relativePath.split(path.sep).map(encodeURIComponent).join("/");
}

function sanitizeFileName(segment: string): string {
  return segment.replace(/(%[0-9a-f]{2}|[^\w.-])+|^\.|\.$/gi, "_").slice(-100) || "index";
}
