import { expect, test } from "vitest";
import { findIdField, isCertainIdField, isIdField } from "../../src/schema/summary-fields.ts";

test.each([
  ["id", true, true],
  ["UUID", true, true],
  ["oid", true, false],
  ["pid", true, false],
  ["bid", false, false],
  ["owner_id", false, false],
])("%s: isIdField is %s and isCertainIdField is %s", (name, isId, isCertainId) => {
  expect([isIdField(name), isCertainIdField(name)]).toEqual([isId, isCertainId]);
});

test.each([
  [["oid", "name"], "oid"],
  [["pid", "name", "uuid"], "uuid"],
  [["name", "pid"], undefined],
  [["tid", "success", "message"], undefined],
])("the id field of a record with %j is %s", (fields, expected) => {
  expect(findIdField(fields)).toBe(expected);
});
