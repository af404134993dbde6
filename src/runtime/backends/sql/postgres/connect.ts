import { existsSync } from "node:fs";
import { homedir } from "node:os";
import path from "node:path";
import type { ConnectionOptions } from "node:tls";
import pg from "pg";
import { getOwnProperty } from "../../../../json/values.js";
import { createInvalidUrlError, parseConnectionUrl, parsePort, readTlsFile } from "../connection-url.js";
import { CONNECT_TIMEOUT_MS, DatabaseError } from "../driver.js";
import { convertConnectError } from "../socket-session.js";

type GetParameter = (name: string) => string | undefined;

/** For each `sslmode`, whether each connection attempt uses TLS. `no-verify` is node-postgres's `require`. */
const TLS_ATTEMPTS: Record<string, boolean[]> = {
  disable: [false],
  allow: [false, true],
  prefer: [true, false],
  require: [true],
  "no-verify": [true],
  "verify-ca": [true],
  "verify-full": [true],
};
const READ_ONLY_CONDITION = "current_setting('transaction_read_only')::bool";
/** The SQL condition for each `target_session_attrs` value. */
const SESSION_CONDITIONS: Record<string, string> = {
  "read-write": `NOT ${READ_ONLY_CONDITION}`,
  "read-only": READ_ONLY_CONDITION,
  primary: "NOT pg_is_in_recovery()",
  standby: "pg_is_in_recovery()",
};
/** Ignoring these parameters would skip a security check or connect to the wrong server. */
const UNSUPPORTED_PARAMETER_PATTERN = /^(ssl-.*|sslcrl|sslcrldir|requirepeer|require_auth|service)$/;
const NO_TLS_SUPPORT_MESSAGE = "The server does not support SSL connections";

/** Connects to `url` with libpq semantics: https://www.postgresql.org/docs/current/libpq-connect.html */
export async function connectClient(url: string, types: pg.CustomTypesConfig): Promise<pg.Client> {
  const { servers, parameters, user, password, database } = parseConnectionUrl(url);
  const getParameter: GetParameter = (name) =>
    parameters.get(name) || process.env[`PG${name.replaceAll("_", "").toUpperCase()}`] || undefined;
  const unsupportedParameter = [...parameters.keys()].find((name) => UNSUPPORTED_PARAMETER_PATTERN.test(name));
  if (unsupportedParameter)
    throw createInvalidUrlError(`has the parameter ${unsupportedParameter}, which is not supported`);
  const hosts = parameters.get("host")?.split(",") ?? servers.map(({ host }) => host);
  const ports = parameters.get("port")?.split(",").map(parsePort) ?? servers.map(({ port }) => port);
  const ipAddresses = parameters.get("hostaddr")?.split(",") ?? [];
  const mode = getSslMode(parameters, getParameter);
  const connectErrors: DatabaseError[] = [];
  for (const [index, host] of hosts.entries()) {
    for (const shouldUseTls of host?.startsWith("/") ? [false] : (TLS_ATTEMPTS[mode] as boolean[])) {
      const config = {
        host: ipAddresses[index] ?? host,
        port: ports[ports.length > 1 ? index : 0],
        user: parameters.get("user") ?? user,
        password: parameters.get("password") ?? password,
        database: parameters.get("dbname") ?? database,
        options: parameters.get("options"),
        application_name: parameters.get("application_name"),
        ssl: shouldUseTls && getTlsOptions(mode, getParameter),
        sslnegotiation: getParameter("sslnegotiation"),
        enableChannelBinding: /^(prefer|require)$/.test(getParameter("channel_binding") ?? ""),
        connectionTimeoutMillis: Number(getParameter("connect_timeout")) * 1000 || CONNECT_TIMEOUT_MS,
        keepAlive: true,
        types,
      };
      try {
        return await openClient(config as pg.ClientConfig, getParameter);
      } catch (error) {
        const connectError = convertConnectError(error, isTransient);
        if (connectError.message !== NO_TLS_SUPPORT_MESSAGE || mode !== "prefer") connectErrors.push(connectError);
        if (connectError.kind === "unreachable" && !/reset|terminated unexpectedly/i.test(connectError.message)) break;
      }
    }
  }
  throw connectErrors[0];
}

async function openClient(config: pg.ClientConfig, getParameter: GetParameter): Promise<pg.Client> {
  // `SocketSession` detects a broken connection through the socket's close event.
  const client = new pg.Client(config).on("error", () => {});
  const internals = client as unknown as { saslSession?: { mechanism: string } };
  let mechanism: string | undefined;
  client.connection.once("authenticationSASLContinue", () => {
    mechanism = internals.saslSession?.mechanism;
  });
  try {
    await client.connect();
    if (getParameter("channel_binding") === "require" && !mechanism?.endsWith("-PLUS"))
      throw createInvalidUrlError("requires channel binding, but the server did not negotiate it");
    const target = getParameter("target_session_attrs") ?? "any";
    const condition = getOwnProperty(SESSION_CONDITIONS, target);
    if (condition && (await client.query(`SELECT 1 WHERE ${condition}`)).rowCount === 0)
      throw new DatabaseError("unreachable", `The server is not ${target}, as target_session_attrs requires.`);
    return client;
  } catch (error) {
    void client.end();
    throw error;
  }
}

function getSslMode(parameters: Map<string, string>, getParameter: GetParameter): string {
  const isRequired = /^(true|1|no-verify)$/.test(parameters.get("ssl") ?? parameters.get("requiressl") ?? "");
  const defaultMode = getParameter("sslrootcert") === "system" ? "verify-full" : "prefer";
  const mode = parameters.get("sslmode") ?? (isRequired ? "require" : (getParameter("sslmode") ?? defaultMode));
  if (Object.hasOwn(TLS_ATTEMPTS, mode)) return mode;
  throw createInvalidUrlError(`has an invalid sslmode. Use one of: ${Object.keys(TLS_ATTEMPTS).join(", ")}`);
}

function getTlsOptions(mode: string, getParameter: GetParameter): ConnectionOptions {
  const readFile = (parameter: string, defaultName: string): Buffer | undefined => {
    const defaultFile = path.join(homedir(), ".postgresql", defaultName);
    return readTlsFile(parameter, getParameter(parameter) ?? (existsSync(defaultFile) ? defaultFile : undefined));
  };
  const ca = getParameter("sslrootcert") === "system" ? undefined : readFile("sslrootcert", "root.crt");
  return {
    ca,
    cert: readFile("sslcert", "postgresql.crt"),
    key: readFile("sslkey", "postgresql.key"),
    passphrase: getParameter("sslpassword"),
    // With a root certificate, libpq verifies the chain in every mode.
    rejectUnauthorized: mode.startsWith("verify") || (ca !== undefined && mode !== "no-verify"),
    // Skip the hostname check only with a private CA, because a public CA issues certificates to anyone.
    ...(ca && mode !== "verify-full" && { checkServerIdentity: () => undefined }),
  };
}

/** Matches errors from a server that is starting, shutting down or at its connection limit. */
function isTransient({ code = "", message }: NodeJS.ErrnoException): boolean {
  return /^(53|57P)/.test(code) || /timeout|terminated unexpectedly|no more connections/.test(message);
}
