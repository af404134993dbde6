export function isAbsoluteUrl(url: string): boolean {
  return /^https?:\/\//i.test(url);
}

/** Removes trailing slashes from `baseUrl`, and appends `basePath` if the URL has no path. */
export function applyBasePath(baseUrl: string, basePath = ""): string {
  const url = baseUrl.replace(/\/+$/, "");
  return /^https?:\/\/[^/?]+$/i.test(url) ? url + basePath : url;
}
