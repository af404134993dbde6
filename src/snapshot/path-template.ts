/** Replaces each `{name}` in a path or operation ID with `{}`, because parameter names do not affect the request. */
export function removeParameterNames(path: string): string {
  return path.replace(/\{[^{}]*\}/g, "{}");
}
