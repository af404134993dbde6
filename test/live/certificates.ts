import path from "node:path";
import { getStdout, runProcess } from "../support/cli.ts";
import { createTempDirectory } from "../support/files.ts";

/** Creates a self-signed certificate, and returns the paths of its PEM files. */
export async function createCertificate(commonName: string, subjectAltName?: string) {
  const directory = createTempDirectory();
  const [key, cert] = ["key.pem", "cert.pem"].map((file) => path.join(directory, file));
  const requestArgs = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1 -subj /CN=${commonName}`;
  const extensionArgs = subjectAltName ? ["-addext", `subjectAltName=${subjectAltName}`] : [];
  await getStdout(runProcess("openssl", [...requestArgs.split(" "), ...extensionArgs, "-keyout", key, "-out", cert]));
  return { key, cert };
}
