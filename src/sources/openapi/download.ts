import type { IncomingMessage } from "node:http";
import type { ErrorCode } from "../../errors/codes.js";
import { InputError } from "../../errors/input-error.js";
import { LIMITS } from "../../errors/limits.js";
import type { Hint } from "../../model/hint.js";
import { Network } from "../../runtime/backends/http/index.js";
import { loadSettings, SecretRegistry, ToolError } from "../../runtime/index.js";
import { formatVariableName } from "../../text/variables.js";

/** The source whose `<NAME>_CA_FILE`, client certificate and proxy apply, and the directory of its `.env`. */
export interface DownloadSource {
  name?: string;
  projectDirectory?: string;
}

interface DownloadOptions {
  /** Sent only in requests to `origin`. */
  headers: Record<string, string>;
  origin?: string;
  /** A PEM-encoded CA certificate, trusted in addition to the default CAs. */
  ca?: string;
  source?: DownloadSource;
  canFollowRedirect(target: URL): boolean;
  /** Called with the size of each chunk. Throws if the total exceeds the size limit. */
  countBytes(byteCount: number): void;
}

const MAX_REDIRECT_COUNT = 5;

/** Omits the query string of `url`, which may contain an API key. */
export function formatDisplayUrl(url: URL): string {
  return url.origin + url.pathname;
}

export async function downloadDocument(
  initialUrl: URL,
  options: DownloadOptions,
): Promise<{ url: URL; bytes: Buffer }> {
  const createError = (cause: string, hint?: Hint, code: ErrorCode = "source_unavailable"): InputError =>
    new InputError(code, `${formatDisplayUrl(initialUrl)}: ${cause}`, hint);
  const abortController = new AbortController();
  const abortDownload = (cause: string): void =>
    abortController.abort(createError(`${cause} seconds. Download the document manually and pass its file path.`));
  const { downloadSeconds, idleSeconds } = LIMITS;
  const totalTimer = setTimeout(
    abortDownload,
    downloadSeconds * 1000,
    `the download timed out after ${downloadSeconds}`,
  );
  const idleTimer = setTimeout(abortDownload, idleSeconds * 1000, `the server sent no data for ${idleSeconds}`);
  const countChunk = (chunk: Buffer): Buffer => {
    idleTimer.refresh();
    options.countBytes(chunk.length);
    return chunk;
  };
  let url = initialUrl;
  try {
    for (let redirectCount = 0; redirectCount <= MAX_REDIRECT_COUNT; redirectCount++) {
      const response = await sendRequest(url, options, abortController.signal);
      const status = response.statusCode ?? 0;
      if (status >= 200 && status < 300)
        return { url, bytes: Buffer.concat(await Array.fromAsync(response, countChunk)) };
      response.destroy();
      if (status >= 400 || !response.headers.location) {
        const cause = `the server returned HTTP ${status}.`;
        if (status !== 401 && status !== 403) throw createError(cause);
        throw createError(`${cause} Set specHeaders in mcpgen.yaml.`, { action: "passHeader" }, "unauthorized");
      }
      url = new URL(response.headers.location, url);
      if (!options.canFollowRedirect(url)) throw createError(`redirect to ${formatDisplayUrl(url)} is not allowed.`);
    }
  } catch (error) {
    abortController.signal.throwIfAborted();
    if (error instanceof InputError) throw error;
    if (error instanceof ToolError) throw createError(error.message);
    const { message, code = "" } = error as NodeJS.ErrnoException;
    const cause = `download failed: ${message.trim() || code}.`;
    if (/CERTIFICATE_REQUIRED/.test(code))
      throw createError(`${cause} Set <NAME>_CLIENT_CERT_FILE and <NAME>_CLIENT_KEY_FILE.`, { action: "passName" });
    if (/CERT|SIGNATURE/.test(code))
      throw createError(`${cause} Set ca in mcpgen.yaml to the server's CA certificate.`, { action: "passCa" });
    throw createError(cause);
  } finally {
    clearTimeout(totalTimer);
    clearTimeout(idleTimer);
  }
  throw createError(`the redirect count exceeds the limit of ${MAX_REDIRECT_COUNT}.`);
}

async function sendRequest(url: URL, options: DownloadOptions, signal: AbortSignal): Promise<IncomingMessage> {
  const { origin, ca, source } = options;
  const isSameOrigin = url.origin === origin;
  const settings = await loadSettings({ access: "read" }, source?.projectDirectory);
  // A new source takes its name from the spec's title, so it has no variable prefix until the download completes.
  const variablePrefix = source?.name === undefined ? undefined : formatVariableName(source.name);
  const network = new Network(variablePrefix, { settings, secrets: new SecretRegistry(), extraCa: ca }, !isSameOrigin);
  const route = await network.getRoute(url);
  const headers = { accept: "application/json, application/yaml, */*", ...(isSameOrigin && options.headers) };
  const requestOptions = { ...route.options, headers: { ...headers, connection: "close" }, signal };
  return new Promise((resolve, reject) => route.request(url, requestOptions, resolve).on("error", reject).end());
}
