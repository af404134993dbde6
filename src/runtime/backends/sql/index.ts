// The interface for src/sources/sql. The CLI loads it at startup, so it must not reach backend.ts or a driver.

export * from "./bindings.js";
export { getConnectionUrl } from "./connection-url.js";
export type { DialectInfo } from "./dialect-info.js";
export { DatabaseError, type Driver, type Session } from "./driver.js";
export { serveEngine } from "./engine-host.js";
export { compileStatement, quoteQualifiedName, type Statement } from "./fragment.js";
export { getQueryDisabledReason } from "./privileges.js";
export { ProcessSession } from "./process-session.js";
export { removeTerminator } from "./query-text.js";
export * from "./schema.js";
export { fetchRows, initializeSession, runStatements, runWithTimeout } from "./session.js";
