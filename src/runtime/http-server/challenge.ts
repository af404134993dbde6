import { HttpError } from "./http-messages.js";

interface ChallengeOptions {
  /** Omitted for a request without credentials, as RFC 6750 specifies. */
  error?: "invalid_token" | "insufficient_scope";
  /** Must not contain untrusted text, because it is sent in a header. */
  description: string;
  scopes?: string[];
  metadataUrl?: string;
}

/** Creates a 401 or 403 error with a WWW-Authenticate challenge (RFC 6750). */
export function createAuthChallenge({ error, description, scopes, metadataUrl }: ChallengeOptions): HttpError {
  const scope = scopes?.join(" ");
  const fields = { error, error_description: error && description, scope, resource_metadata: metadataUrl };
  const authParameters = Object.entries(fields).flatMap(([name, value]) => (value ? `${name}="${value}"` : []));
  return new HttpError(error === "insufficient_scope" ? 403 : 401, description, {
    headers: { "www-authenticate": `Bearer ${authParameters.join(", ") || 'realm="mcp"'}` },
    body: { error: error ?? "unauthorized", error_description: description },
  });
}
