import type { DialectInfo } from "../dialect-info.js";
export const MYSQL_INFO = {
  name: "mysql" as const,
  urlPattern: /^(mysql|mariadb):\/\//i,
  urlTemplate: "mysql://user:password@host:3306/database",
  isServer: true,
  quoteIdentifier: (name) => `\`${name.replaceAll("`", "``")}\``,
  formatPlaceholder: () => "?",
} satisfies DialectInfo;
