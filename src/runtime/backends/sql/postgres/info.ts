import { type DialectInfo, quoteWithDoubleQuotes } from "../dialect-info.js";
export const POSTGRES_INFO = {
  name: "postgres" as const,
  urlPattern: /^postgres(ql)?:\/\//i,
  urlTemplate: "postgres://user:password@host:5432/database",
  isServer: true,
  quoteIdentifier: quoteWithDoubleQuotes,
  formatPlaceholder: (position) => `$${position}`,
} satisfies DialectInfo;
