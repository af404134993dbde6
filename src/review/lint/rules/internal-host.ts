import type { LintRule } from "../rule.js";

/** Matches only within a URL, because a bare private IP address is almost always an example value. */
const PRIVATE_IP_PATTERN = /(?<=:\/\/)(?:10\.\d+|192\.168|172\.(?:1[6-9]|2\d|3[01]))\.\d+\.\d+/;
const PRIVATE_HOSTNAME_PATTERN =
  /(?<=:\/\/)[a-z0-9.-]+\.(?:internal|intranet|corp|lan|local)\b(?:\.[a-z0-9.-]*[a-z])?|(?<![\w./-])(?:[a-z0-9-]+\.){2,6}(?:internal|intranet|corp|lan|cluster\.local)\b(?![\w-]|\.\w+\.\w+\.\w)(?:\.[a-z0-9.-]*[a-z])?/;

export const internalHostRule: LintRule = {
  id: "internal-host",
  title: "Internal host in model-visible text",
  *checkText({ text, location, fix, isUpstreamOnly }) {
    if (isUpstreamOnly || !/:\/\/\d|\.(internal|intranet|corp|lan|local)\b/.test(text)) return;
    const [host] = PRIVATE_IP_PATTERN.exec(text) ?? PRIVATE_HOSTNAME_PATTERN.exec(text) ?? [];
    if (host === undefined) return;
    const reason = `${host} in ${location} appears to be a private network host and is visible to every caller.`;
    yield { severity: "error", reason, fix };
  },
};
