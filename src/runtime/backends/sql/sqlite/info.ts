import { type DialectInfo, quoteWithDoubleQuotes } from "../dialect-info.js";
export const SQLITE_INFO = {
  name: "sqlite" as const,
  urlPattern: /^(file|sqlite):/i,
  urlTemplate: "file:PATH",
  isServer: false,
  quoteIdentifier: quoteWithDoubleQuotes,
  formatPlaceholder: () => "?",
} satisfies DialectInfo;
