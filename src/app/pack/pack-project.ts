import path from "node:path";
import { renderTemplate } from "../../emit/templates.js";
import { renderToolReference, TOOL_REFERENCE_FILE } from "../../emit/tool-reference.js";
import { mapValues } from "../../json/values.js";
import { packRelease } from "../../pack/index.js";
import { PLACEHOLDER_NAMESPACE, readPackageMetadata } from "../../pack/package-metadata.js";
import { ACCESS_DESCRIPTION, type Release } from "../../pack/release.js";
import { collectPackageVariables } from "../../pack/variables.js";
import { ConfigFile } from "../../project/config-file.js";
import { readCustomCode } from "../../project/custom-code.js";
import type { Review } from "../../review/review.js";
import { replaceFile } from "../../runtime/index.js";
import { requireRunnableLock } from "../generated-project.js";
import type { Logger } from "../logger.js";
import { reviewProject } from "../review/project-review-store.js";
import { collectPackageFiles } from "./contents.js";

interface PackedRelease {
  /** The path of each artifact, by kind. */
  files: Record<string, string>;
  toolNames: string[];
  unapprovedCount: number;
  /** Set if the package has no name that the registry accepts. */
  placeholderName?: string;
}

/** Writes the packages of the approved tools, unless the review fails or a package would contain a secret. */
export async function packProject(
  { directory, outputDirectory = path.join(directory, "release") }: { directory: string; outputDirectory?: string },
  logger: Logger,
): Promise<PackedRelease | { failedReview: Review } | { leaks: string[] }> {
  requireRunnableLock(directory);
  const { review } = await reviewProject({ directory }, logger);
  if (!review.isPassing()) return { failedReview: review };
  const release = await buildRelease(directory, review);
  const result = await packRelease(release, directory, new ConfigFile(directory).storedConfig);
  if ("leaks" in result) return result;
  for (const { file, content } of Object.values(result.artifacts))
    replaceFile(path.join(outputDirectory, file), content);
  const { mcpName } = release.manifest;
  return {
    files: mapValues(result.artifacts, ({ file }) => path.join(outputDirectory, file)),
    toolNames: release.tools.map(({ name }) => name),
    unapprovedCount: review.allItems.length - release.tools.length,
    placeholderName: mcpName.startsWith(`${PLACEHOLDER_NAMESPACE}/`) ? mcpName : undefined,
  };
}

/** Compiles the approved tools and renders their documentation. */
async function buildRelease(directory: string, review: Review): Promise<Release> {
  const { profile, snapshot } = review;
  const packageMetadata = readPackageMetadata(directory);
  const approvedItems = review.allItems.filter((item) => review.isReady(item));
  const files = await collectPackageFiles(directory, review, approvedItems);
  const customCode = readCustomCode(directory).map(({ code }) => code);
  const release: Release = {
    ...packageMetadata,
    title: profile.title,
    access: profile.access,
    tools: approvedItems.map(({ tool }) => tool),
    variables: collectPackageVariables(snapshot.variables, customCode),
    files,
  };
  const templateContext = { ...release, serverName: profile.name, accessHelp: ACCESS_DESCRIPTION };
  files.set("README.md", Buffer.from(renderTemplate("package-README.md", templateContext)));
  files.set(TOOL_REFERENCE_FILE, Buffer.from(renderToolReference(profile, release.tools)));
  return release;
}
