import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import path from "node:path";
import { decodeText } from "../text/decoding.js";
import type { CustomTool } from "./definition.js";
import { getErrorMessage, SettingError } from "./errors.js";
import { isCustomTool, type RegisteredTool } from "./registered-tool.js";

export type ApprovalPredicate = (tool: RegisteredTool) => boolean;

/** Matches by fingerprint, not by name, so that a build older than the lockfile serves no unapproved version. */
export function createApprovalPredicate(loadFingerprints: () => string[]): ApprovalPredicate {
  let approvedFingerprints: Set<string | undefined> | undefined;
  return (tool) => {
    approvedFingerprints ??= new Set(loadFingerprints());
    return approvedFingerprints.has(isCustomTool(tool) ? computeCustomToolFingerprint(tool.custom) : tool.fingerprint);
  };
}

export function readApprovedFingerprints(projectDirectory: string | undefined): string[] {
  if (projectDirectory === undefined)
    throw new SettingError("MCP_APPROVED_ONLY requires a generated project with an mcpgen.lock.");
  try {
    const lockText = decodeText(readFileSync(path.join(projectDirectory, "mcpgen.lock")));
    const { approvals = {} } = JSON.parse(lockText) as { approvals?: Record<string, { fingerprint: string }> };
    return Object.values(approvals).map(({ fingerprint }) => String(fingerprint));
  } catch (error) {
    throw new SettingError(
      `MCP_APPROVED_ONLY requires a readable mcpgen.lock in the parent directory of dist/: ${getErrorMessage(error)}`,
      "MCP_APPROVED_ONLY",
    );
  }
}

/** Hashes the model-visible metadata and the effect of a custom tool. */
export function computeCustomToolFingerprint({ name, description, effect, inputSchema }: CustomTool): string {
  return computeFingerprint(JSON.stringify([name, description, effect, inputSchema]));
}

export function computeFingerprint(text: string): string {
  return createHash("sha256").update(text).digest("base64url").slice(0, 22);
}
