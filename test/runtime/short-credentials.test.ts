import { expect, test } from "vitest";
import { SecretRegistry } from "../../src/runtime/secrets.ts";

function redactSecret(secret, text) {
  const secrets = new SecretRegistry();
  secrets.addSecret(secret, "appid");
  return secrets.redactText(text);
}

test.each([
  ["s3cr3t", "you sent s3cr3t.", "you sent [redacted]."],
  ["k-42", "k-42", "[redacted]"],
  ["a+b/c", "/x?q=a%2Bb%2Fc&page=2", "/x?q=[redacted]&page=2"],
  ["sesame", "sesame", "[redacted]"],
  ["482913", "482913", "[redacted]"],
  ["test", "Bearer test", "Bearer [redacted]"],
  ["test", "/x?api_key=test&env=test", "/x?api_key=[redacted]&env=test"],
  ["test", "/x?appid=test", "/x?appid=[redacted]"],
  ["1234", '{"X-Auth-Token": "1234", "id": "1234"}', '{"X-Auth-Token": "[redacted]", "id": "1234"}'],
  ["admin", "https://admin:admin@host/admin", "https://admin:[redacted]@host/admin"],
])("the short credential %s is redacted in %s", (secret, text, expectedText) => {
  expect(redactSecret(secret, text)).toBe(expectedText);
});

test.each([
  ["admin", "admin"],
  ["test", "the latest test passed"],
  ["sesame", "sesame bagel"],
  ["1234", "order 1234 of 12345"],
  ["ab12", "0f3c9a7e-ab12-4c1d"],
  ["ab12", "cab12 ab123"],
])("the short credential %s does not change %s", (secret, text) => {
  expect(redactSecret(secret, text)).toBe(text);
});
