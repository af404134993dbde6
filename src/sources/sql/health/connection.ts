import type { HealthIssue } from "../../../model/health.js";
import type { DatabaseError, SqlConnection } from "../../../runtime/backends/sql/index.js";
import { getDialect } from "../registry.js";

/** A driver would parse part of a password with an unencoded `/` as the host, and leak it in DNS and errors. */
const UNENCODED_PASSWORD_PATTERN = /^\w+:\/\/[^/]*:[^/]*\/[^?]*(\?[^=]*)?@/;

type UrlComponent = "host" | "database" | "password";

export function hasUnencodedPassword(url: string): boolean {
  return UNENCODED_PASSWORD_PATTERN.test(url);
}

export function createUrlTemplate(connection: SqlConnection): string {
  return getDialect(connection).urlTemplate.replace(
    /user|password|host|database|PATH/g,
    (component) => `<${component.toLowerCase()}>`,
  );
}

/** Replaces `invalidComponent`, the password and the query string of `configuredUrl` with placeholders. */
function createSuggestedUrl(configuredUrl: string, invalidComponent: UrlComponent, connection: SqlConnection): string {
  // `URL` would end the password at an unencoded ? or # and expose its start as the port.
  const url = configuredUrl.replace(/^\w+:\/\/[^/]*@/, (userInfo) => userInfo.replace(/[?#]/g, encodeURIComponent));
  if (!getDialect(connection).isServer || !URL.canParse(url)) return createUrlTemplate(connection);
  const { protocol, username, password, host, pathname, search } = new URL(url);
  const userInfo = `${username || "<user>"}${password || invalidComponent === "password" ? ":<password>" : ""}`;
  const hostAndPath = `${invalidComponent === "host" ? "<host>" : host}${invalidComponent === "database" ? "/<database>" : pathname}`;
  return `${protocol}//${userInfo}@${hostAndPath}${search && "?<query>"}`;
}

export function createConnectionIssue(error: DatabaseError, url: string, connection: SqlConnection): HealthIssue {
  const { isCredentialError, isDatabaseNameError } = getDialect(connection);
  const component = isDatabaseNameError?.(error) ? "database" : isCredentialError?.(error) ? "password" : "host";
  const message = {
    host: `The database in ${connection.urlVariable} is unreachable.`,
    database: `The database in ${connection.urlVariable} does not exist, or the account cannot access it.`,
    password: `The database rejected the credentials in ${connection.urlVariable}.`,
  }[component];
  return {
    kind: component === "password" ? "credentials" : "address",
    message,
    details: [error.message],
    changes: [{ variable: connection.urlVariable, value: createSuggestedUrl(url, component, connection) }],
  };
}

export function createWrongDatabaseIssue(url: string, connection: SqlConnection): HealthIssue {
  return {
    kind: "address",
    message: `The database in ${connection.urlVariable} has none of the source's tables, or the account cannot access them.`,
    changes: [{ variable: connection.urlVariable, value: createSuggestedUrl(url, "database", connection) }],
  };
}
