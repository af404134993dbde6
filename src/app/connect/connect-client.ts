import { existsSync } from "node:fs";
import { homedir } from "node:os";
import path from "node:path";
import { INVALID_NAME_MESSAGE, NAME_PATTERN } from "../../config/schema.js";
import type { ClientDefinition, ConfigScope, ManualSetup, RemoteServer } from "../../connect/client.js";
import { writeServerEntry } from "../../connect/client-file.js";
import { CLIENT_LOADERS } from "../../connect/clients/index.js";
import { formatServerEntry } from "../../connect/server-entry.js";
import { OptionError } from "../../errors/input-error.js";
import { isAbsoluteUrl } from "../../http/urls.js";
import type { EnvironmentVariable } from "../../model/environment-variables.js";
import { readVerifiedSnapshot, SNAPSHOT_FILE } from "../../project/snapshot-file.js";
import { readEnvFile } from "../../runtime/index.js";
import { createOutdatedError, requireLock } from "../generated-project.js";

const DEFAULT_SERVER_URL = "http://127.0.0.1:3000/mcp";

interface ConnectRequest extends Partial<RemoteServer> {
  client: string;
  directory: string;
  /** Returns the entry instead of writing it. */
  print?: boolean;
  scope?: ConfigScope;
  name?: string;
  force?: boolean;
}

/** `serverFile` is set if the user must also start the server. `missingVariables` is undefined for a remote server. */
export type ConnectResult = { client: ClientDefinition } & (
  | ({ kind: "manual"; serverFile?: string } & ManualSetup)
  | { kind: "printed"; file: string; entryText: string }
  | { kind: "written"; file: string; name: string; scope: ConfigScope; isChanged: boolean; missingVariables?: string[] }
);

export async function connectClient(request: ConnectRequest): Promise<ConnectResult> {
  const { directory } = request;
  const { client } = await (CLIENT_LOADERS[request.client] as (typeof CLIENT_LOADERS)[string])();
  const remoteServer = parseRemoteServer(request);
  if (request.name !== undefined && !NAME_PATTERN.test(request.name))
    throw new OptionError("name", INVALID_NAME_MESSAGE);
  const snapshot = readVerifiedSnapshot(directory, requireLock(directory));
  if (!snapshot)
    throw createOutdatedError(directory, `${directory} is incomplete: ${SNAPSHOT_FILE} is missing or modified.`);
  const requestedName = request.name ?? snapshot.profile.name;
  const name = client.normalizeServerName?.(requestedName) ?? requestedName;
  const serverFile = path.resolve(directory, "dist", "server.js");
  const envFileValues = existsSync(path.join(directory, ".env")) ? readEnvFile(path.join(directory, ".env")) : {};

  // Desktop applications do not inherit the shell's PATH, so `command` is the absolute path of Node.
  const value = remoteServer
    ? client.file?.createRemoteEntry?.(remoteServer)
    : client.file?.createLocalEntry({ command: process.execPath, args: [serverFile] });
  if (!client.file || !value) {
    const url = remoteServer?.url ?? envFileValues.MCP_PUBLIC_URL;
    const setup = client.getManualSetup?.(name, url || DEFAULT_SERVER_URL) as ManualSetup;
    return { kind: "manual", client, ...setup, serverFile: url ? undefined : serverFile };
  }
  const scope = request.scope ?? (Object.keys(client.file.pathsByScope)[0] as ConfigScope);
  const getPath = client.file.pathsByScope[scope];
  if (!getPath) throw new OptionError("scope", `${client.title} does not support the ${scope} scope.`);
  const file = path.resolve(getPath({ platform: process.platform, homeDirectory: homedir(), env: process.env }));
  const entry = { client: client.file, name, value };
  if (request.print) return { kind: "printed", client, file, entryText: formatServerEntry(entry) };
  if (!remoteServer && !existsSync(serverFile))
    throw createOutdatedError(directory, `${directory}: dist/server.js is not built.`);
  const isChanged = writeServerEntry(file, entry, request.force);
  const missingVariables = remoteServer ? undefined : listMissingVariables(snapshot.variables, envFileValues);
  return { kind: "written", client, file, name, scope, isChanged, missingVariables };
}

function parseRemoteServer({ url, keyVariable }: ConnectRequest): RemoteServer | undefined {
  if (url === undefined) return undefined;
  // The errors omit `url` and `keyVariable`, because an invalid value may contain a secret.
  if (!isAbsoluteUrl(url) || !URL.canParse(url) || /^[^/]*\/\/[^/]*@|\?/.test(url))
    throw new OptionError("url", "must be an http or https URL, without credentials or a query.");
  if (keyVariable !== undefined && !/^[A-Z]+(_[A-Z\d]+)*$/.test(keyVariable))
    throw new OptionError(
      "keyVariable",
      "expected an environment variable name, such as SHOP_MCP_KEY, not the key itself.",
    );
  return { url, keyVariable };
}

/** A client starts the server without this shell's environment, so only the values in `.env` apply. */
function listMissingVariables(variables: EnvironmentVariable[], envFileValues: Record<string, string>): string[] {
  const unsetVariables = variables.filter(({ name }) => !envFileValues[name]);
  const isEnvFileUnconfigured = unsetVariables.length === variables.length;
  return unsetVariables
    .filter(({ name, isRequired }) => process.env[name] || (isRequired && isEnvFileUnconfigured))
    .map(({ name }) => name);
}
