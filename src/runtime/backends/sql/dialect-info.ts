/** The properties of a dialect that the generator also needs. A module that defines them must not load a client. */
export interface DialectInfo {
  /** The value of `dialect` in mcpgen.yaml, and the name of the dialect's directories. */
  name: string;
  urlPattern: RegExp;
  urlTemplate: string;
  /** A database server has accounts that can deny access to hidden data. A database file does not. */
  isServer: boolean;
  quoteIdentifier(name: string): string;
  /** Returns the placeholder for a bound value. `position` is 1-based. */
  formatPlaceholder(position: number): string;
}

export function quoteWithDoubleQuotes(name: string): string {
  return `"${name.replaceAll('"', '""')}"`;
}
