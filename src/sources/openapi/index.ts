import { formatDiagnostic } from "../../errors/diagnostics.js";
import { InputError } from "../../errors/input-error.js";
import { isAbsoluteUrl } from "../../http/urls.js";
import { omitUndefined } from "../../json/values.js";
import type { Catalog } from "../../model/catalog.js";
import { formatVariableName } from "../../text/variables.js";
import { deriveSourceName } from "../source-name.js";
import { readCompanionDocument } from "./companion.js";
import type { SpecDocument } from "./document-set.js";
import { loadDocuments } from "./documents.js";
import { assertSufficientHeap } from "./heap-limit.js";
import { catchSpecError, SpecNode } from "./node.js";
import { findOperations, readOperation } from "./operations.js";
import { openSpec, type SpecLocation, type SpecReader } from "./reader.js";
import { SchemaReader } from "./schemas.js";
import { SecuritySchemeRegistry } from "./security.js";
import { readBasePath, readBaseUrl } from "./servers.js";
import { registerCredentialParameters } from "./undeclared-credentials.js";

export interface ParsedSource {
  catalog: Catalog;
  /** All loaded documents, starting with the root spec. */
  documents: Pick<SpecDocument, "url" | "bytes">[];
  /** The referenced documents that failed to load. */
  unreadable: { url: URL; cause: string }[];
  /** The documents that accompany the spec, such as overlays. */
  companions: Pick<SpecDocument, "url" | "bytes">[];
}

export async function parseOpenApi(
  location: SpecLocation & { overlays?: string[] },
  name?: string,
  reader?: SpecReader,
): Promise<ParsedSource> {
  const displayName = isAbsoluteUrl(location.spec)
    ? location.spec.replace(/(?<=^\w+:\/\/)[^/?#]*@|\?.*/g, "")
    : location.spec;
  const overlays = await Promise.all((location.overlays ?? []).map((file) => readCompanionDocument(file, "overlay")));
  const documents = await loadDocuments(reader ?? (await openSpec(location)), displayName, overlays);
  const overlayDiagnostics = overlays.flatMap((overlay) => overlay.documents.drainDiagnostics());
  for (const diagnostic of overlayDiagnostics) documents.addDiagnostic(diagnostic);
  const catalog = buildCatalog(SpecNode.createRoot(documents), name);
  const { byteCount: characterCount, nodeCount } = documents;
  assertSufficientHeap(displayName, { characterCount, nodeCount, operationCount: catalog.operations.length });
  if (catalog.operations.length === 0) {
    const firstError = catalog.diagnostics.find((diagnostic) => diagnostic.skipped);
    const cause = firstError
      ? `all operations were skipped. First error: ${formatDiagnostic(firstError)}`
      : 'the spec has no operations under "paths".';
    throw new InputError("invalid_input", `${displayName}: ${cause}`, firstError?.hint);
  }
  return {
    catalog,
    documents: [...documents.documentsByUrl.values()],
    unreadable: [...documents.errorsByUrl].map(([url, error]) => ({ url: new URL(url), cause: error.message })),
    companions: overlays.map(({ document }) => document),
  };
}

function buildCatalog(root: SpecNode, configuredName: string | undefined): Catalog {
  const info = root.get("info");
  const name = configuredName ?? deriveSourceName(info.getString("title"), root.document.file);
  const security = new SecuritySchemeRegistry(name, root);
  const operationEntries = findOperations(root);
  registerCredentialParameters(operationEntries, security);
  const globalRequirements = security.readRequirements(root.get("security"));
  const baseUrl = readBaseUrl(root, root.document.url);
  const context = { root, baseUrl, security, schemaReader: new SchemaReader() };
  const operations = operationEntries.flatMap(
    (entry) => catchSpecError(() => readOperation(entry, context), { skipped: entry.id }) ?? [],
  );
  const defaultRequirements = globalRequirements?.length ? globalRequirements : security.getFallbackRequirements();
  for (const operation of operations) {
    const { binding } = operation;
    if ((binding.security ?? globalRequirements)?.length) operation.requiresAuth = true;
    if (JSON.stringify(binding.security) === JSON.stringify(defaultRequirements)) delete binding.security;
  }

  return omitUndefined({
    name,
    title: info.getString("title") ?? name,
    description: info.getString("description"),
    version: info.getString("version"),
    operations,
    definitions: context.schemaReader.finalizeDefinitions(),
    connection: omitUndefined({
      kind: "openapi",
      baseUrl,
      basePath: readBasePath(root, baseUrl),
      baseUrlVariable: formatVariableName(name, "base_url"),
      credentials: Object.fromEntries(security.credentials),
      security: defaultRequirements,
      supplements: security.supplementalSchemes.length > 0 ? security.supplementalSchemes : undefined,
    }),
    diagnostics: root.documents.drainDiagnostics(),
  });
}
