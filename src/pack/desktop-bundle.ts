import { zipSync } from "fflate";
import { findMinNodeVersion } from "../sources/registry.js";
import {
  ACCESS_DESCRIPTION,
  encodeJsonFile,
  FIXED_MTIME,
  type PackageFiles,
  type Release,
  SERVER_FILE,
} from "./release.js";

/** Returns the files of a .mcpb bundle (manifest version 0.3). */
export function createBundleFiles(release: Release): PackageFiles {
  const { manifest, command, title, access, tools, variables, githubUrl, files } = release;
  const { version, description, author = title, license, homepage, keywords } = manifest;
  const variableOptions = variables.map(({ name, description, isRequired, isSecret }) => ({
    name,
    type: "string",
    description,
    // A secret may have alternatives, so it is optional. Without `default`, the unexpanded placeholder would reach the
    // server.
    ...(isRequired && !isSecret ? { required: true } : { default: "" }),
    sensitive: isSecret,
  }));
  const userConfigOptions = [
    ...variableOptions,
    { name: "MCP_ACCESS", type: "string", description: ACCESS_DESCRIPTION, default: access },
  ];
  const bundleManifest = {
    manifest_version: "0.3",
    name: command,
    display_name: title,
    version,
    description,
    author: { name: typeof author === "string" ? author.replace(/\s*[<(].*/, "") : author.name },
    license,
    homepage,
    keywords,
    repository: githubUrl && { type: "git", url: githubUrl },
    server: {
      type: "node",
      entry_point: SERVER_FILE,
      mcp_config: {
        command: "node",
        args: [`\${__dirname}/${SERVER_FILE}`],
        env: Object.fromEntries(userConfigOptions.map(({ name }) => [name, `\${user_config.${name.toLowerCase()}}`])),
      },
    },
    tools: tools.map(({ name, description }) => ({ name, description: description.does })),
    // The listed tools depend on the access level.
    tools_generated: true,
    compatibility: { runtimes: { node: getNodeRange(files) } },
    user_config: Object.fromEntries(
      userConfigOptions.map(({ name, ...option }) => [name.toLowerCase(), { title: name, ...option }]),
    ),
  };
  return new Map([
    ["manifest.json", encodeJsonFile(bundleManifest)],
    ["package.json", encodeJsonFile({ type: "commonjs" })],
    ...files,
  ]);
}

/** Claude Desktop runs a bundle on its embedded Node, which is older than the version that a project requires. */
function getNodeRange(files: PackageFiles): string {
  return `>=${findMinNodeVersion(files.keys()) ?? "24.0.0"}`;
}

export function createDesktopBundle(files: PackageFiles): Uint8Array {
  return zipSync(Object.fromEntries(files), { mtime: FIXED_MTIME.local });
}
