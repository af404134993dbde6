import { tryParse } from "./try-parse.js";

/** Returns the decoded password of `url`, or undefined if its credentials contain invalid percent-encoding. */
export function getUrlPassword(url: string): string | undefined {
  const { username, password } = new URL(url);
  return tryParse(() => [username, password].map(decodeURIComponent))?.[1];
}

/** Copies `url` with the raw query pairs that `shouldKeep` accepts. `URLSearchParams` would re-encode them. */
export function filterQuery(url: URL, shouldKeep: (pair: string) => boolean): URL {
  return Object.assign(new URL(url), { search: url.search.slice(1).split("&").filter(shouldKeep).join("&") });
}
