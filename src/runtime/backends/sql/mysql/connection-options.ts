import type { ConnectionOptions, SslOptions } from "mysql2";
import { getOwnProperty } from "../../../../json/values.js";
import { isLoopback } from "../../../loopback.js";
import { createInvalidUrlError, parseConnectionUrl, readTlsFile } from "../connection-url.js";
import { DatabaseError } from "../driver.js";

/** The TLS options to attempt for each `ssl-mode`, in order. `undefined` means an unencrypted connection. */
const SSL_MODES: Record<string, (SslOptions | undefined)[]> = {
  DISABLED: [undefined],
  PREFERRED: [{ rejectUnauthorized: false }, undefined],
  REQUIRED: [{ rejectUnauthorized: false }],
  VERIFY_CA: [{ rejectUnauthorized: true }],
  VERIFY_IDENTITY: [{ rejectUnauthorized: true, verifyIdentity: true }],
};

export const TLS_HINT =
  "Append ?ssl-mode=VERIFY_IDENTITY to the URL, plus &ssl-ca=FILE for a private CA. " +
  "?ssl-mode=REQUIRED encrypts without verifying the certificate.";

/** Returns the options to attempt, in order. mysql2 ignores the `ssl-*` and `socket` parameters of MySQL URLs. */
export function listConnectionAttempts(url: string): ConnectionOptions[] {
  const { servers, parameters, ...credentials } = parseConnectionUrl(url);
  if (servers.length > 1) throw createInvalidUrlError("lists multiple hosts, but MySQL supports only one");
  const consumeParameter = (name: string): string | undefined => {
    const value = parameters.get(name);
    parameters.delete(name);
    return value;
  };
  const [ca, cert, key] = ["ssl-ca", "ssl-cert", "ssl-key"].map((name) => readTlsFile(name, consumeParameter(name)));
  const socketPath = consumeParameter("socket");
  // `ssl` is a mysql2 parameter, which mysql2 reads from `uri`.
  const defaultMode = ca ? "VERIFY_CA" : socketPath || parameters.has("ssl") ? "DISABLED" : "PREFERRED";
  const mode = consumeParameter("ssl-mode")?.toUpperCase() ?? defaultMode;
  const attempts = getOwnProperty(SSL_MODES, mode);
  const unsupportedParameter = attempts
    ? [...parameters.keys()].find((name) => /ssl|tls/i.test(name) && name !== "ssl")
    : `ssl-mode=${mode}`;
  if (!attempts || unsupportedParameter)
    throw new DatabaseError("configuration", `The URL parameter ${unsupportedParameter} is not supported. ${TLS_HINT}`);
  return attempts.map((ssl) => ({
    uri: `mysql://localhost/?${new URLSearchParams([...parameters])}`,
    ...servers[0],
    ...credentials,
    socketPath,
    ssl: ssl && { ...ssl, ca, cert, key },
    // Without TLS, MySQL's default authentication fetches the server's public key, which is safe from interception only
    // on loopback.
    allowPublicKeyRetrieval: isLoopback(servers[0]?.host ?? "localhost"),
  }));
}
