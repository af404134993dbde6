import path from "node:path";
import type { Plugin } from "esbuild";
import { bundleCode, encodeAscii, SERVER_BUNDLE_OPTIONS } from "./output.js";

export const SDK_FILE = "sdk.js";

const SDK_PACKAGE = "@modelcontextprotocol/server";

/** The SDK exports that the runtime imports. Bundling all exports would slow startup by 7%. */
const SDK_EXPORT_NAMES = `CLIENT_CAPABILITIES_META_KEY, SUPPORTED_PROTOCOL_VERSIONS, ProtocolError,
  ProtocolErrorCode, ResourceNotFoundError, Server, UriTemplate, classifyInboundRequest, createMcpHandler,
  getOAuthProtectedResourceMetadataUrl, inputRequired, inputResponse, isJsonContentType, localhostAllowedHostnames,
  parseJSONRPCMessage, validateHostHeader, validateOriginHeader`;

/**
 * The SDK is most of a server's code and is identical across servers, so it is a separate, precompiled bundle. An
 * import missing from `SDK_EXPORT_NAMES` fails the build. Custom code imports the full package instead.
 */
export const EXTERNAL_SDK_PLUGIN: Plugin = {
  name: "external-sdk",
  setup(bundler) {
    const namespace = "sdk";
    bundler.onResolve({ filter: /^@modelcontextprotocol\/server(\/stdio)?$/ }, ({ importer }) =>
      /generated[\\/]vendor[\\/]/.test(importer) ? { path: SDK_PACKAGE, namespace } : null,
    );
    bundler.onLoad({ filter: /./, namespace }, () => ({
      contents: `export { ${SDK_EXPORT_NAMES}, serveStdio } from "./${SDK_FILE}";`,
    }));
    bundler.onResolve({ filter: /./, namespace }, ({ path: id }) => ({ path: id, external: true }));
  },
};

/** Replaces ajv, which is a third of the SDK's size, with the SDK's validator for non-Node.js runtimes. */
const CFWORKER_VALIDATOR_PLUGIN: Plugin = {
  name: "cfworker-validator",
  setup(bundler) {
    bundler.onLoad({ filter: /[\\/]shimsNode\.mjs$/ }, () => ({
      contents: `export { CfWorkerJsonSchemaValidator as DefaultJsonSchemaValidator } from "${SDK_PACKAGE}/validators/cf-worker";
        export { default as process } from "node:process";`,
    }));
  },
};

/** Bundles the SDK installed in `projectDirectory`. */
export async function bundleSdk(projectDirectory: string, plugins: Plugin[] = []): Promise<Buffer> {
  const code = await bundleCode({
    ...SERVER_BUNDLE_OPTIONS,
    stdin: {
      contents: `export { ${SDK_EXPORT_NAMES} } from "${SDK_PACKAGE}"; export { serveStdio } from "${SDK_PACKAGE}/stdio";`,
      resolveDir: projectDirectory,
    },
    absWorkingDir: path.resolve(projectDirectory),
    plugins: [CFWORKER_VALIDATOR_PLUGIN, ...plugins],
  });
  return encodeAscii(code);
}
