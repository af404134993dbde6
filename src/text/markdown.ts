/** Escapes untrusted `text` so that it cannot render as a link, an image, HTML or a mention. */
export function escapeMarkdown(text: string): string {
  return text.replace(/[\\`*[\]<>|~&#!]|(?<![a-z0-9])_|_(?![a-z0-9])/gi, "\\$&").replace(/@|:(?=\/\/)/g, "$&\u200b");
}
