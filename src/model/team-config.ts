import type { JsonObject } from "../json/values.js";
import type { Access } from "./access.js";

/** Settings for the HTTP server. Strings may contain `${NAME}`, which is expanded from the environment at startup. */
export interface TeamConfig {
  /** Keyed by the key names in `MCP_API_KEYS`. */
  keys?: Record<string, { roles?: string[]; claims?: JsonObject }>;
  oauth?: TokenIssuer & { scopes?: string[] };
  gateway?: TokenIssuer & { header: string; audience: string; jwksUrl: string };
  roles?: Record<string, Role>;
  /** Arguments to redact in the audit log, in addition to detected secrets. */
  redact?: string[];
  sse?: boolean;
  redis?: boolean;
  metrics?: boolean;
  tracing?: boolean;
}

export interface TokenIssuer {
  issuer: string;
  audience?: string;
  jwksUrl?: string;
  /** The claim that lists a caller's roles. */
  rolesClaim?: string;
}

/** A role without `toolsets`, `tools` or `sources` grants every tool at its `access` level. */
export interface Role {
  /** A token has the role if it has this scope or lists the role in its roles claim. */
  scope?: string;
  access?: Access;
  toolsets?: string[];
  tools?: string[];
  sources?: string[];
  /** The configured prompts that are not associated with a tool. */
  prompts?: string[];
  documents?: boolean;
}
