import type { LoadContext, LoadedCatalog } from "../plugin.js";
import { convertArazzo } from "./arazzo/index.js";
import { readCompanionDocument } from "./companion.js";
import type { OpenApiConfig } from "./config.js";
import { parseOpenApi } from "./index.js";

export async function loadCatalog(
  config: OpenApiConfig & { spec: string },
  { name, projectDirectory, copy }: LoadContext,
): Promise<LoadedCatalog> {
  const location = { ...config, headers: config.specHeaders, source: { name, projectDirectory } };
  const source = await parseOpenApi(location, name, copy);
  const arazzoRoots = await Promise.all((config.arazzo ?? []).map((file) => readCompanionDocument(file, "arazzo")));
  const companions = [...source.companions, ...arazzoRoots.map(({ document }) => document)];
  return {
    ...source,
    companions,
    watchUrls: [...source.documents, ...companions].map(({ url }) => url),
    importWorkflows:
      arazzoRoots.length > 0
        ? (getPayloadPath) => convertArazzo(arazzoRoots, source.catalog, getPayloadPath)
        : undefined,
    loadBackend: () => import("../../runtime/backends/http/index.js"),
  };
}
