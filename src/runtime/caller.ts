import { getOwnProperty, getValueAtPath, type Json, type JsonObject } from "../json/values.js";
import type { Connection } from "../model/source.js";
import { CallRejectedError } from "./errors.js";

/** An authenticated client identity. Absent over stdio and on unauthenticated loopback connections. */
export interface Caller {
  /** Unique across all authentication methods. */
  id: string;
  claims: JsonObject;
  /** Role names. Undefined if mcpgen.yaml defines no roles, in which case authentication alone grants access. */
  roles?: string[];
  /** The caller's bearer token. It must be used only for token exchange. */
  token?: { value: string; type: "access_token" | "jwt" };
}

/** Tries `name` as a literal key first, since URL-style claim names contain dots, and then as a dotted path. */
export function getClaim(claims: JsonObject, name: string): Json | undefined {
  return getOwnProperty(claims, name) ?? getValueAtPath(claims, name.split("."));
}

/** Returns the claims that sources use. Tokens of one subject may differ in them, for example by tenant. */
export function getSourceClaimValues(
  caller: Caller | undefined,
  { sources }: { sources: Record<string, { connection: Connection }> },
): (Json | undefined)[] {
  return Object.values(sources).flatMap(({ connection }) => {
    const { bind, headers, settings, role } = connection.caller ?? {};
    const claimNames = [bind, headers, settings]
      .flatMap((claimMapping) => Object.values(claimMapping ?? {}))
      .concat(role ?? []);
    return claimNames.map((name) => getClaim(caller?.claims ?? {}, name));
  });
}

/** Returns the claim `name` as a string. Throws unless its value is a non-empty string or a safe integer. */
export function requireClaim(caller: Caller | undefined, name: string): string {
  if (!caller) {
    const cause = `This source requires an authenticated caller with the claim ${name}.`;
    const hint = "Connect over HTTP with an API key or token, or set MCP_CLAIMS on a single-user server.";
    throw new CallRejectedError("denied", `${cause} ${hint}`);
  }
  const value = getClaim(caller.claims, name);
  // An unsafe integer has been rounded and could equal another caller's ID.
  if ((typeof value === "string" && value !== "") || Number.isSafeInteger(value)) return String(value);
  const message = `Missing or invalid claim ${name}: this source requires a non-empty string or an integer.`;
  throw new CallRejectedError("denied", message);
}
