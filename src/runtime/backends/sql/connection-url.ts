import { readFileSync } from "node:fs";
import type { BackendOptions } from "../../backend.js";
import { SetupError } from "../../errors.js";
import type { DialectInfo } from "./dialect-info.js";
import { DatabaseError } from "./driver.js";
import type { SqlConnection } from "./schema.js";

interface ConnectionUrl {
  user?: string;
  password?: string;
  /** Never empty. A `host` that starts with a slash is a Unix socket path. */
  servers: { host?: string; port?: number }[];
  database?: string;
  parameters: Map<string, string>;
}

/** Follows libpq rather than `URL`: there may be no host or several, and a password may contain ? and #. */
const CONNECTION_URL_PATTERN = /^\w+:\/\/(?:([^/:]*)(?::([^/]*))?@)?([^/?]*)(?:\/([^?]*))?(?:\?(.*))?$/s;

/** Errors never quote `url`, because any substring of a malformed URL may belong to the password. */
export function parseConnectionUrl(url: string): ConnectionUrl {
  const [, user, password, authority = "", database, query = ""] = CONNECTION_URL_PATTERN.exec(url) ?? [];
  if (database?.includes("@") || /^[^=]*@/.test(query))
    throw createInvalidUrlError("has an @ after its first /. Encode a / in the password as %2F");
  const parameters = query
    .split("&")
    .filter(Boolean)
    .map((pair): [string, string] => {
      const [name, ...value] = pair.split("=");
      return [decodeUrlComponent(name, "query") ?? "", decodeUrlComponent(value.join("="), "query") ?? ""];
    });
  return {
    user: decodeUrlComponent(user, "user name"),
    password: decodeUrlComponent(password, "password"),
    servers: authority.split(",").map((server) => {
      const [match, ipv6Address, hostname, port] = /^(?:\[([^\]]+)\]|([^:[\]\s]*))(?::(.*))?$/.exec(server) ?? [];
      if (match === undefined) throw createInvalidUrlError("has an invalid host");
      return { host: ipv6Address ?? decodeUrlComponent(hostname, "host"), port: parsePort(port) };
    }),
    database: decodeUrlComponent(database, "database name"),
    parameters: new Map(parameters),
  };
}

export function parsePort(text: string | undefined): number | undefined {
  if (!text) return undefined;
  if (/^\d+$/.test(text) && Number(text) >= 1 && Number(text) <= 65535) return Number(text);
  throw createInvalidUrlError("has a port that is not a number from 1 to 65535");
}

export function readTlsFile(parameter: string, file: string | undefined): Buffer | undefined {
  try {
    return file ? readFileSync(file) : undefined;
  } catch (error) {
    throw createInvalidUrlError(
      `parameter ${parameter} refers to a file that cannot be read: ${(error as Error).message}`,
    );
  }
}

export function createInvalidUrlError(reason: string): DatabaseError {
  return new DatabaseError("configuration", `The URL ${reason}.`);
}

function decodeUrlComponent(text: string | undefined, componentName: string): string | undefined {
  try {
    // A % that does not start an escape sequence is kept literally.
    return text?.replace(/(%[\da-f]{2})+/gi, decodeURIComponent) || undefined;
  } catch {
    throw createInvalidUrlError(`has percent-encoded bytes in its ${componentName} that are not UTF-8`);
  }
}

export function getConnectionUrl(dialect: DialectInfo, { connection, settings, secrets }: BackendOptions): string {
  const { urlVariable, file } = connection as SqlConnection;
  const url = settings.getVariable(urlVariable) ?? (file && `file:${file}`);
  if (!url || !dialect.urlPattern.test(url)) {
    throw new SetupError(
      "missing_setting",
      [urlVariable],
      `The database URL is missing or invalid. The server operator must set ${urlVariable}, for example ${dialect.urlTemplate}.`,
    );
  }
  // Redact only the entire URL, because a password such as "postgres" may also occur in legitimate data.
  if (dialect.isServer) secrets.addSecret(url);
  return url;
}
