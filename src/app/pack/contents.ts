import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import type { Plugin } from "esbuild";
import { printToolsetModule } from "../../emit/definitions.js";
import { planLayout } from "../../emit/layout.js";
import { InputError } from "../../errors/input-error.js";
import { buildThirdPartyNotices, createPackageTrackerPlugin, NOTICES_FILE } from "../../pack/notices.js";
import type { PackageFiles } from "../../pack/release.js";
import { compilePackage } from "../../project/compile.js";
import type { ReviewItem } from "../../review/item.js";
import type { Review } from "../../review/review.js";
import { listDocumentFiles } from "../../runtime/index.js";
import { listFingerprintedTools } from "../../snapshot/entries.js";

/** A package contains only a fresh build, the published documents and the license files. */
export async function collectPackageFiles(
  directory: string,
  review: Review,
  approvedItems: ReviewItem[],
): Promise<PackageFiles> {
  const licenseFiles = readdirSync(directory, { withFileTypes: true })
    .filter((entry) => entry.isFile() && /^(licen[cs]e|notice)(\.(md|txt))?$/i.test(entry.name))
    .map(({ name }) => name);
  const copiedFiles = [...licenseFiles, ...(await listPackagedDocuments(directory, review.profile.documents))];
  return new Map([
    ...(await buildDistFiles(directory, review, approvedItems)),
    ...copiedFiles.map((file): [string, Buffer] => [file, readFileSync(path.join(directory, file))]),
  ]);
}

async function buildDistFiles(
  directory: string,
  review: Review,
  approvedItems: ReviewItem[],
): Promise<[string, Buffer][]> {
  const defineConstants = { PACKED_APPROVALS: JSON.stringify(approvedItems.map(({ fingerprint }) => fingerprint)) };
  const packageDirectories = new Set<string>();
  const plugins = [createApprovedToolsPlugin(review, approvedItems), createPackageTrackerPlugin(packageDirectories)];
  const files = await compilePackage(directory, { define: defineConstants, plugins });
  const distFiles = [...files].map(([name, content]): [string, Buffer] => [`dist/${name}`, content]);
  return [...distFiles, [NOTICES_FILE, buildThirdPartyNotices(packageDirectories)]];
}

/** Removes unapproved tools from the bundle, so that their text is not published. */
function createApprovedToolsPlugin({ profile, snapshot }: Review, approvedItems: ReviewItem[]): Plugin {
  const tools = listFingerprintedTools(snapshot);
  const fingerprints = new Set<string | undefined>(approvedItems.map(({ fingerprint }) => fingerprint));
  const { toolsets } = planLayout({ ...profile, tools, sources: [] });
  return {
    name: "approved-tools-only",
    setup(bundler) {
      bundler.onLoad({ filter: /src[\\/]generated[\\/]tools[\\/][^\\/]+\.ts$/ }, ({ path: modulePath }) => {
        const toolset = toolsets.find(({ file }) => file === path.basename(modulePath, ".ts"));
        const approvedTools = toolset?.tools.filter(({ fingerprint }) => fingerprints.has(fingerprint)) ?? [];
        return toolset && { contents: printToolsetModule({ ...toolset, tools: approvedTools }), loader: "ts" };
      });
    },
  };
}

async function listPackagedDocuments(directory: string, documentsPath: string | undefined): Promise<string[]> {
  if (documentsPath === undefined) return [];
  if (path.posix.normalize(documentsPath).split("/").includes(".."))
    throw new InputError(
      "invalid_config",
      `documents: ${documentsPath} is outside the project directory and cannot be packaged. Move it into the project.`,
    );
  return (await listDocumentFiles(path.join(directory, documentsPath), [])).map((segments) =>
    path.posix.join(documentsPath, ...segments),
  );
}
