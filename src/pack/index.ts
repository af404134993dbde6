import type { ProjectConfig } from "../sources/registry.js";
import { createBundleFiles, createDesktopBundle } from "./desktop-bundle.js";
import { findLeaks } from "./leaks.js";
import { createNpmFiles, createNpmTarball } from "./npm-tarball.js";
import { createRegistryEntry } from "./registry-entry.js";
import type { Release } from "./release.js";

interface Artifact {
  file: string;
  content: Uint8Array;
}

type PackResult = { leaks: string[] } | { artifacts: Record<"npm" | "mcpb" | "registry", Artifact> };

/** Builds the artifacts of `release` in memory. `directory` and `config` supply the secrets for leak detection. */
export async function packRelease(release: Release, directory: string, config: ProjectConfig): Promise<PackResult> {
  const npmPackageFiles = createNpmFiles(release);
  const desktopBundleFiles = createBundleFiles(release);
  const serverJson = createRegistryEntry(release);
  const allFiles = new Map([...desktopBundleFiles, ...npmPackageFiles, ["server.json", serverJson]]);
  const leaks = findLeaks(directory, allFiles, release.variables, config);
  if (leaks.length > 0) return { leaks };
  const baseName = `${release.manifest.name.replace("@", "").replace("/", "-")}-${release.manifest.version}`;
  return {
    artifacts: {
      npm: { file: `${baseName}.tgz`, content: await createNpmTarball(npmPackageFiles) },
      mcpb: { file: `${baseName}.mcpb`, content: createDesktopBundle(desktopBundleFiles) },
      registry: { file: "server.json", content: serverJson },
    },
  };
}
