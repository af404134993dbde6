export function isIfMatchHeader(name: string): boolean {
  return name.toLowerCase() === "if-match";
}

export function isHeaderName(name: string): boolean {
  return /^[\w!#$%&'*+.^`|~-]+$/.test(name);
}
