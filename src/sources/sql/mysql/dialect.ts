import { MYSQL_INFO } from "../../../runtime/backends/sql/mysql/info.js";
import type { Dialect } from "../dialect.js";
import { MYSQL_SYNTAX } from "./syntax.js";
export const mysqlDialect = {
  ...MYSQL_INFO,
  ...MYSQL_SYNTAX,
  productName: "MySQL or MariaDB",
  alias: "mariadb",
  scriptExtension: ".mysql",
  clientPackage: "mysql2",
  canReturnOnlySerialKeys: true,
  detectionPattern:
    /(MySQL|MariaDB) dump|\bauto_increment\b|\bengine\s*=|\/\*!\d{5}|^delimiter\s|^use\s+\S+;|^\s*(unique\s+|fulltext\s+)?key\s+`|\b(default\s+charset|(tiny|medium|long)(text|blob)|mediumint|varbinary|utf8mb4)\b|int(\(\d+\))?\s+unsigned\b|\bon\s+update\s+current_timestamp\b|\benum(?<!\bas\s+enum)\s*\(/gim,
  isDatabaseNameError: ({ code }) => code === "ER_BAD_DB_ERROR" || code === "ER_DBACCESS_DENIED_ERROR",
  isCredentialError: ({ code = "" }) =>
    /^ER_(ACCESS_DENIED_(NO_PASSWORD_)?ERROR|NOT_SUPPORTED_AUTH_MODE|MUST_CHANGE_PASSWORD_LOGIN)$/.test(code),
  loadReader: () => import("./reader.js"),
  loadDriver: () => import("../../../runtime/backends/sql/mysql/driver.js"),
} satisfies Dialect;
