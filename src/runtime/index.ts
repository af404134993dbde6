// What the generator uses of the runtime. The two servers, the JSONPath evaluator and the code cache are separate entry
// points, so that a command loads only what it runs. A source imports its backend through that backend's index. No
// module here may import the MCP SDK, which every command would then load.

export { computeCustomToolFingerprint, computeFingerprint } from "./approvals.js";
export { evaluateBinding } from "./arguments/bindings.js";
export { injectInputs } from "./arguments/injected-inputs.js";
export type { Backend, BackendOptions, OperationCall, OperationInputs, OperationResponse } from "./backend.js";
export { hashContent, JOURNAL_FILE, readCurrentBuildRecord } from "./build/build-record.js";
export { buildProject, bundleServer, bundleSubprocesses } from "./build/bundle.js";
export type { BuildFiles } from "./build/install-build.js";
export { BUNDLE_OPTIONS, writeIfChanged } from "./build/output.js";
export { replaceFile } from "./build/replace-file.js";
export { bundleSdk, EXTERNAL_SDK_PLUGIN, SDK_FILE } from "./build/sdk.js";
export type { Customisation, CustomTool, HttpRequest } from "./definition.js";
export { listDocumentFiles } from "./document-files.js";
export { readEnvFile } from "./env-file.js";
export { getErrorMessage, SettingError, SetupError, ToolError } from "./errors.js";
export { GATEWAY_CALL_TOOLS, SEARCH_TOOL } from "./gateway-tools.js";
export { buildInstructions } from "./instructions.js";
export { isCustomTool, type RegisteredTool } from "./registered-tool.js";
export { fetchPage } from "./results/page.js";
export { findUnknownRoleReferences } from "./roles.js";
export { ToolSearch } from "./search/tool-search.js";
export { SecretRegistry } from "./secrets.js";
export type { ServerDefinition, SourceDefinition } from "./server-definition.js";
export { Service } from "./service.js";
export { loadSettings, type ServerSettings } from "./settings.js";
export { createToolRoleLookup, estimateMaxTokens, ToolRegistry } from "./tool-registry.js";
