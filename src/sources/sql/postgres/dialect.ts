import { POSTGRES_INFO } from "../../../runtime/backends/sql/postgres/info.js";
import type { Dialect } from "../dialect.js";
import { POSTGRES_SYNTAX } from "./syntax.js";
export const postgresDialect = {
  ...POSTGRES_INFO,
  ...POSTGRES_SYNTAX,
  productName: "PostgreSQL",
  alias: "postgresql",
  scriptExtension: ".pgsql",
  clientPackage: "pg",
  callerKeys: ["role", "settings"],
  shouldCastParameters: true,
  hasRowValues: true,
  detectionPattern:
    /PostgreSQL database dump|\bpg_catalog\b|\b(big|small)serial\b|\bserial\s+primary\b|\b(timestamptz|jsonb|bytea|citext|plpgsql)\b|\bwith(out)? time zone\b|\bas\s+identity\b|\bcreate\s+(extension|type|domain|materialized)\b|\bcomment\s+on\b|\balter\s+table\s+only\b|[\w')]::[a-z]+|\b(gen_random_uuid|uuid_generate_v\d|row\s+level\s+security|create\s+policy)\b|_pkey"?\s+primary\b|\b(text|int|integer)\[\]/gi,
  isDatabaseNameError: ({ code }) => code === "3D000" || code === "42501",
  // `pg` reports a missing password without a code, and PgBouncer uses one code for all errors.
  isCredentialError: ({ code = "", message }) =>
    /^28(000|P01)$/.test(code) || /^(SASL|password authentication)/.test(message),
  loadReader: () => import("./reader.js"),
  loadDriver: () => import("../../../runtime/backends/sql/postgres/driver.js"),
} satisfies Dialect;
