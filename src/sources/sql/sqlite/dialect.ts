import { SQLITE_INFO } from "../../../runtime/backends/sql/sqlite/info.js";
import type { Dialect } from "../dialect.js";
import { SQLITE_SYNTAX } from "./syntax.js";
export const sqliteDialect = {
  ...SQLITE_INFO,
  ...SQLITE_SYNTAX,
  productName: "SQLite",
  fileFormat: { namePattern: /\.(db|sqlite3?)$/i, header: "SQLite format 3\0" },
  // node:sqlite has `setAuthorizer` from 24.10, and `limits` from 24.15.
  engine: { module: "sqlite-process", minNodeVersion: "24.15.0" },
  detectionPattern:
    /\bsqlite|\bautoincrement\b|^pragma\s|\bwithout\s+rowid\b|\)\s*strict\s*;|\b(datetime|strftime)\s*\(\s*'|\bcreate\s+virtual\b|\bcreate\s+table\s+\[|\bcollate\s+nocase\b|\bblob(\s+not\s+null)?\s+primary\s+key\b/gim,
  loadReader: () => import("./reader.js"),
  loadDriver: () => import("../../../runtime/backends/sql/sqlite/driver.js"),
} satisfies Dialect;
