/** Accepts IPv6 `host` values with brackets, as in a URL, or without, as on a command line. */
export function isLoopback(host: string): boolean {
  return /^(localhost|::1|\[::1\]|127(\.\d{1,3}){3})$/.test(host);
}

/** True for HTTPS URLs, and for HTTP URLs whose traffic stays on the loopback interface. */
export function isSecureUrl(text: string): boolean {
  const url = URL.parse(text);
  return url?.protocol === "https:" || (url?.protocol === "http:" && isLoopback(url.hostname));
}
