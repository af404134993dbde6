import { readFileSync } from "node:fs";
import path from "node:path";
import * as z from "zod";
import { InputError } from "../errors/input-error.js";
import { getErrorMessage } from "../runtime/index.js";

const SEMVER_NUMBER_PATTERN = "(?:0|[1-9]\\d*)";
const NPM_NAME_PATTERN = /^(@[a-z0-9][a-z0-9._-]*\/)?[a-z0-9][a-z0-9._-]*$/;
const REGISTRY_NAME_PATTERN = /^[a-zA-Z0-9.-]+\/[a-zA-Z0-9._-]+$/;
const GITHUB_REPOSITORY_PATTERN =
  /^(?:github:|(?:git\+)?(?:https:\/\/|ssh:\/\/git@|git@)github\.com[/:])?([\w-]+)\/([\w.-]+?)(?:\.git)?\/?$/;
/** A reserved example domain, which prevents accidental publication. */
export const PLACEHOLDER_NAMESPACE = "com.example";

/** Only these keys of the project's package.json are published. */
const manifestSchema = z.object({
  name: z.string().max(214).regex(NPM_NAME_PATTERN, "must be a valid npm package name"),
  version: z
    .string()
    .regex(
      new RegExp(`^${SEMVER_NUMBER_PATTERN}(\\.${SEMVER_NUMBER_PATTERN}){2}(-[\\w.-]+)?(\\+[\\w.-]+)?$`),
      "must be a semantic version, such as 1.2.3",
    ),
  description: z.string().min(1),
  mcpName: z.string().max(200).regex(REGISTRY_NAME_PATTERN, "must have the format io.github.OWNER/NAME").optional(),
  author: z.union([z.string(), z.looseObject({ name: z.string() })]).optional(),
  license: z.string().optional(),
  // The MCP registry requires a URI, so spaces and non-ASCII characters must be percent-encoded.
  homepage: z.url({ normalize: true }).optional(),
  keywords: z.array(z.string()).optional(),
  repository: z.union([z.string(), z.looseObject({ url: z.string() })]).optional(),
  publishConfig: z.object({ access: z.string().optional(), registry: z.string().optional() }).optional(),
  engines: z.object({ node: z.string() }).optional(),
});

/** The publication metadata from the project's package.json. */
export interface PackageMetadata {
  manifest: z.infer<typeof manifestSchema> & { mcpName: string };
  /** The package name without its scope. */
  command: string;
  githubUrl?: string;
}

export function readPackageMetadata(directory: string): PackageMetadata {
  const file = path.join(directory, "package.json");
  const { data: manifest, error } = manifestSchema.safeParse(readJson(file));
  if (!manifest)
    throw new InputError(
      "invalid_project",
      `${file}: ${error.issues[0]?.path.join(".")}: ${error.issues[0]?.message}.`,
    );
  const { name, repository = "" } = manifest;
  const command = path.posix.basename(name);
  const [, owner, repositoryName] =
    GITHUB_REPOSITORY_PATTERN.exec(typeof repository === "string" ? repository : repository.url) ?? [];
  const { mcpName = `${owner ? `io.github.${owner}` : PLACEHOLDER_NAMESPACE}/${command}` } = manifest;
  return {
    manifest: { ...manifest, mcpName },
    command,
    githubUrl: owner && `https://github.com/${owner}/${repositoryName}`,
  };
}

function readJson(file: string): unknown {
  try {
    return JSON.parse(new TextDecoder().decode(readFileSync(file)));
  } catch (error) {
    throw new InputError("invalid_project", `${file}: ${getErrorMessage(error)}`);
  }
}
