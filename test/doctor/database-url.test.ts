import { expect, test } from "vitest";
import { convertConnectError } from "../../src/runtime/backends/sql/socket-session.ts";
import { createConnectionIssue, hasUnencodedPassword } from "../../src/sources/sql/health/connection.ts";

test.each([
  ["postgres://app:a?b#c@db/shop", false],
  ["postgres://db:5432/shop?user=app@example.test", false],
  ["postgres://app:a/b@db/shop", true],
  ["mysql://app:a?b/c@db/shop", true],
])("hasUnencodedPassword(%s) returns %s", (url, expected) => {
  expect(hasUnencodedPassword(url)).toBe(expected);
});

function createIssue(code: string, url: string) {
  const error = convertConnectError({ code, message: "Verbindung fehlgeschlagen" }, () => false);
  return createConnectionIssue(error, url, { dialect: url.split(":")[0], urlVariable: "SHOP_DATABASE_URL" });
}

test.each([
  ["28P01", "credentials", "postgres://app:<password>@db/shop"],
  ["ER_ACCESS_DENIED_ERROR", "credentials", "mysql://app:<password>@db/shop"],
  ["3D000", "address", "postgres://app@db/<database>"],
  ["ER_BAD_DB_ERROR", "address", "mysql://app@db/<database>"],
  ["ECONNREFUSED", "address", "postgres://app@<host>/shop"],
])("classifies the driver code %s regardless of the message", (code, kind, value) => {
  expect(createIssue(code, value.replace(/\/\/.*/, "//app@db/shop"))).toMatchObject({ kind, changes: [{ value }] });
});

test("fully redacts a password that contains # in the suggested URL", () => {
  expect(createIssue("28P01", "postgres://app:4821#x@db/shop").changes).toEqual([
    { variable: "SHOP_DATABASE_URL", value: "postgres://app:<password>@db/shop" },
  ]);
});
