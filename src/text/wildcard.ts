/** Matches `text` against `pattern` case-insensitively. `*` matches any substring. */
export function matchesWildcardPattern(text: string, pattern: string): boolean {
  const lowercaseText = text.toLowerCase();
  const [prefix = "", ...infixes] = pattern.trim().toLowerCase().replace(/ +/g, " ").split("*");
  const suffix = infixes.pop();
  if (suffix === undefined) return lowercaseText === prefix;
  let offset = lowercaseText.startsWith(prefix) ? prefix.length : -1;
  for (const infix of infixes) {
    const matchIndex = offset < 0 ? -1 : lowercaseText.indexOf(infix, offset);
    offset = matchIndex < 0 ? -1 : matchIndex + infix.length;
  }
  return offset >= 0 && lowercaseText.length - suffix.length >= offset && lowercaseText.endsWith(suffix);
}
