import { expect, test } from "vitest";
import { isSecretColumnName } from "../../src/secrets/column-names.ts";
import { classifyName, isRevealSecretsFlag } from "../../src/secrets/field-names.ts";
import { findSecretConstants } from "../../src/secrets/formats.ts";
import { isSecretValue } from "../../src/secrets/values.ts";

const OPAQUE_VALUE = "k9qz7wlm2xv84hd6tb31ncy5";

test.each([
  ["dbPassword", "secret"],
  ["secret_key_base", "secret"],
  ["PASSWORD_DB", "secret"],
  ["Kennwort", "secret"],
  ["pass_crypt", "secret"],
  ["email_change_token", "token"],
  ["credentials", "collection"],
  ["license_key", "possible"],
  ["existingSecret", "possible"],
  ["nextPageToken", "position"],
  ["public_api_key", "ordinary"],
  ["boarding_pass", "ordinary"],
  ["design_tokens", "ordinary"],
  ["secret_id", "ordinary"],
])("classifyName(%j) is %s", (name, expectedKind) => {
  expect(classifyName(name)).toBe(expectedKind);
});

test.each([
  ["password", "hunter2", true],
  ["password", "your-password-here", false],
  ["password", "required", false],
  ["pin", 4821, true],
  ["pwd", "/home/app", false],
  ["pass", "x7Kq9", true],
  ["pass", "failed", false],
  ["base_token", "ETH", false],
  ["access_token", "ETH", true],
  ["license_key", OPAQUE_VALUE, true],
  ["sort_key", OPAQUE_VALUE, false],
])("isSecretValue(%j, %j) is %s", (name, value, isSecret) => {
  expect(isSecretValue(name, value)).toBe(isSecret);
});

test.each([
  ["users", "password_hash", true],
  ["users", "password_history", true],
  ["users", "password_changed_at", false],
  ["users", "has_password", false],
  ["builds", "commit_hash", false],
  ["api_keys", "key", true],
  ["user_totp", "value", true],
  ["settings", "key", false],
])("isSecretColumnName: %s.%s is %s", (table, column, isSecret) => {
  expect(isSecretColumnName(column, table)).toBe(isSecret);
});

test.each([
  ["includeSecrets", true],
  ["WithDecryption", true],
  ["include_deleted", false],
])("isRevealSecretsFlag(%j) is %s", (name, isFlag) => {
  expect(isRevealSecretsFlag(name)).toBe(isFlag);
});

test.each([
  ["app_id", true],
  ["order_id", false],
  ["publishable_key", false],
])("findSecretConstants: an opaque %s is a credential: %s", (name, isSecret) => {
  expect(findSecretConstants(name, OPAQUE_VALUE)).toEqual(isSecret ? [{ name, value: OPAQUE_VALUE }] : []);
});
