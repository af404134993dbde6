import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { redactFields } from "../../src/runtime/results/redact.ts";

const SECRET = "s3cr3t-Value-91";
const PEM = `-----BEGIN RSA PRIVATE KEY-----\n${"MIIEowIBAAKCAQEA7q".repeat(4)}\nQw==\n-----END RSA PRIVATE KEY-----`;
const JWT = "eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiI0MiJ9.Zk3pQ7vN1xTb8LmW2cRy5A";
const KEY = "q7Vn2LxT9bRw4KcZ+8mYd1HsJ5uPf3Ge/A6oNiE0tXk=";
const encodeBase64 = (text) => Buffer.from(text).toString("base64");

function runRedaction(value, options = {}, path = []) {
  const redactedPaths = new Set();
  const redactedValue = redactFields(value, { redactText: (text) => text, ...options }, redactedPaths, path);
  return { redactedValue, redactedPaths: [...redactedPaths] };
}

describe("secrets in JSON", () => {
  test.each([
    [[{ key: "SMTP_PASSWORD", value: "x" }], [{ key: "SMTP_PASSWORD" }], ["value"]],
    [{ option_name: "mailserver_pass", option_value: "x" }, { option_name: "mailserver_pass" }, ["option_value"]],
    [{ Name: "db", Type: "SecureString", Value: "x" }, { Name: "db", Type: "SecureString" }, ["Value"]],
    [{ key: "region", value: "x", sensitive: true }, { key: "region", sensitive: true }, ["value"]],
    [{ file: PEM }, { file: "[redacted]" }, ["file"]],
    [{ file: encodeBase64(PEM) }, { file: "[redacted]" }, ["file"]],
    [{ url: "postgres://app:secret@db/x" }, { url: "postgres://app:[redacted]@db/x" }, ["url"]],
    [{ url: "redis://:p@ss@cache:6379" }, { url: "redis://:[redacted]@cache:6379" }, ["url"]],
    [
      { extra: '{"id":12345678901234567890,"password":"x"}' },
      { extra: '{"id":12345678901234567890,"password":"[redacted]"}' },
      ["extra.password"],
    ],
    [{ api_keys: ["a", "b"], id: 1 }, { id: 1 }, ["api_keys"]],
    [{ api_keys: [{ name: "ci", key: SECRET }] }, { api_keys: [{ name: "ci" }] }, ["api_keys.key"]],
    [{ secret: { id: "s1", value: "x" } }, { secret: { id: "s1" } }, ["secret.value"]],
    [{ secrets: { billing: "x" } }, { secrets: {} }, ["secrets.billing"]],
    [{ tokens: { access: SECRET, type: "bearer" } }, { tokens: { type: "bearer" } }, ["tokens.access"]],
    [{ api_key_test: "x", password_text: "x" }, {}, ["api_key_test", "password_text"]],
    [{ secret_key_base: "x", pass_crypt: "x" }, {}, ["secret_key_base", "pass_crypt"]],
    [{ recovery_codes: [11112222, 33334444], pin: 4821 }, {}, ["recovery_codes", "pin"]],
    [{ kind: "Secret", data: { "app.conf": "eA==" } }, { kind: "Secret", data: {} }, ["data.app.conf"]],
    [{ algorithm: "hmac-sha256", key: KEY }, { algorithm: "hmac-sha256" }, ["key"]],
    [{ encryption: { key: KEY } }, { encryption: {} }, ["encryption.key"]],
    [{ key: KEY, scopes: ["read"] }, { scopes: ["read"] }, ["key"]],
    [{ keys: [{ value: KEY, permissions: "full" }] }, { keys: [{ permissions: "full" }] }, ["keys.value"]],
    [{ primaryKey: KEY, secondaryKey: KEY }, {}, ["primaryKey", "secondaryKey"]],
    [{ ssid: "home", key: "x" }, { ssid: "home" }, ["key"]],
    [{ snmp: { community: "x" } }, { snmp: {} }, ["snmp.community"]],
    [{ role_id: "r", secret_id: KEY }, { role_id: "r" }, ["secret_id"]],
    [{ name: "sid", value: KEY, httpOnly: true }, { name: "sid", httpOnly: true }, ["value"]],
    [{ unseal_keys_b64: [KEY], keytab: KEY, key_material: KEY }, {}, ["unseal_keys_b64", "keytab", "key_material"]],
    [{ url: "https://a.test/hooks/q7Vn2LxT9bRw4KcZ8mYd1HsJ" }, { url: "https://a.test/hooks/[redacted]" }, ["url"]],
    [{ kty: "EC", x: "a", d: "b" }, { kty: "EC", x: "a" }, ["d"]],
    [{ headers: { Authorization: "Basic YTpiMQ==" } }, { headers: {} }, ["headers.Authorization"]],
    [{ headers: [["X-Api-Key", "x"]] }, { headers: [["X-Api-Key", "[redacted]"]] }, ["headers.value"]],
    [{ args: ["--password", "x", "-v"] }, { args: ["--password", "[redacted]", "-v"] }, ["args"]],
    [{ env: ["A=1", "DB_PASSWORD=x"] }, { env: ["A=1", "DB_PASSWORD=[redacted]"] }, ["env"]],
    [
      { columns: ["id", "password"], rows: [[1, "x"]] },
      { columns: ["id", "password"], rows: [[1, "[redacted]"]] },
      ["rows.password"],
    ],
    [{ encoding: "base64", content: encodeBase64("API_KEY=x1") }, { encoding: "base64" }, ["content"]],
    [{ api_key_billing: SECRET, api_key_id: SECRET }, { api_key_id: SECRET }, ["api_key_billing"]],
    [{ secret: { data: { db: "x" } } }, { secret: { data: {} } }, ["secret.data.db"]],
    [{ private_key: { pem: "x" }, reset_token: "ABCD" }, { private_key: {} }, ["private_key.pem", "reset_token"]],
    [{ env: "PASSWORD=a(b&c\nCookie: a=1; b=2" }, { env: "PASSWORD=[redacted]\nCookie: [redacted]" }, ["env"]],
    [{ extra: '["amqp:\\/\\/a:b@mq"]' }, { extra: '["amqp://a:[redacted]@mq"]' }, ["extra"]],
    [{ connectionString: "x", SecretString: "x" }, {}, ["connectionString", "SecretString"]],
    [{ session: JWT }, { session: "[redacted]" }, ["session"]],
  ])("redacts %j", (value, expectedValue, expectedPaths) => {
    expect(runRedaction(value)).toEqual({ redactedValue: expectedValue, redactedPaths: expectedPaths });
    expect(runRedaction(value, { shouldShowSecrets: true }).redactedValue).toBe(value);
  });

  test("classifies list items by the path of the list", () => {
    expect(runRedaction(["a", "b"], {}, ["recovery_codes"])).toEqual({
      redactedValue: ["[redacted]", "[redacted]"],
      redactedPaths: ["recovery_codes"],
    });
  });
});

describe("secrets in text", () => {
  test.each([
    '{"id":1,"password":"%"}\n{"id":2}\n',
    'event: user\ndata: {"key":"SMTP_PASSWORD","value":"%"}\n\n',
    '{"users":[{"name":"a","password":"%"},{"na',
    '{\n  "password": "%"\n}\n',
    "<user><name>a</name><ns:password>%</ns:password></user>",
    "<user><password><![CDATA[%]]></password></user>",
    '<db host="h" password="%"/>',
    '<add key="ApiKey" value="%"/>',
    '<property name="db.password">%</property>',
    "<entry>\n <Name>DB_PASSWORD</Name>\n <Value>%</Value>\n</entry>",
    "db:\n  host: h\n  password: % # rotated\n",
    "env:\n- name: DB_PASSWORD\n  value: %\n- name: MODE\n  value: fast\n",
    "api_keys:\n  - %\nhosts:\n  - a\n",
    "password: |\n  %\nhost: h\n",
    "data:\n  config: %\nkind: Secret\n---\nkind: ConfigMap\ndata:\n  config: plain\n",
    "id,password,name\r\n1,%,a\r\n",
    'key;value\nsmtp_password;"%"\nsite;Shop\n',
    "user=a&password=%&next=1",
    "user%5Bpassword%5D=%&next=1",
    "HOST=h\nexport STRIPE_KEY=%\nSECRET_KEY_BASE='%'\n",
    'import os\nimport sys\nPASSWORD = "%"\n',
    "db: { user: a, password: % }",
    "dial app:%@tcp(db:3306)/shop",
    "Name,API Key\nAda,%\n",
    "[db]\npassword = %\n",
    "Server=db;User Id=sa;Password=%;Encrypt=true",
    "GET https://a.test/x?api_key=%&page=2 failed",
    "Login failed with password: %.",
    "curl -H 'Authorization: Bearer %' --password % a.test",
    "curl -s -u admin:% https://a.test",
    "mysql -u root -p% shop",
    "jdbc:oracle:thin:app/%@db:1521/shop",
    "CREATE USER app WITH PASSWORD '%';",
    'key "xfer" { algorithm hmac-sha256; secret "%"; };',
    "machine a.test login app password %",
    "ssid=home\nkey=%\n",
    "cannot connect to mysql://root:%@db:3306/shop",
  ])("redacts the value in %j", (template) => {
    const fillTemplate = (value) => template.replace(/%(?!5)/g, value);
    const { redactedValue, redactedPaths } = runRedaction({ body: fillTemplate(SECRET) });
    expect(redactedValue.body.replace("Authorization: [", "Authorization: Bearer [")).toBe(fillTemplate("[redacted]"));
    expect(redactedPaths).toEqual([expect.stringMatching(/^body/)]);
  });

  test("redacts a secret at the end of a long string", () => {
    const padding = `${"# ".repeat(500)}\n`.repeat(3000);
    expect(runRedaction(`${padding}api_keys:\n  - ${SECRET}\n`).redactedValue.slice(padding.length)).toBe(
      "api_keys:\n  - [redacted]\n",
    );
  });

  test("applies the hide and show options inside text", () => {
    expect(runRedaction("name,salary\nAda,5100\n", { hide: ["salary"] })).toEqual({
      redactedValue: "name,salary\nAda,[redacted]\n",
      redactedPaths: ["salary"],
    });
    expect(runRedaction({ url: "ftp://a:b@c" }, { show: ["url"] }).redactedPaths).toEqual([]);
    expect(runRedaction("token=abc1", { show: ["token"] }).redactedPaths).toEqual([]);
  });
});

test.each([
  { secrets: { db: { value: SECRET } } },
  { api_keys: { prod: { key: KEY + SECRET } } },
  { recovery: { codes: [SECRET] } },
  { mfa_codes: [SECRET], api_key_list: [SECRET] },
  { PASSWORD_DB: SECRET, user_pswd: SECRET, password_clear: SECRET },
  { smtp_passwort: SECRET, contraseña: SECRET },
  `senha=${SECRET}`,
  [{ code: "SMTP_PASSWORD", value: SECRET }],
  [{ field: "password", from: SECRET, to: SECRET }],
  [{ key: "SMTP_PASSWORD", before: SECRET, after: SECRET }],
  { key: { S: "SMTP_PASSWORD" }, value: { S: SECRET } },
  { secrets: [{ data: { username: SECRET } }] },
  { password: { from: SECRET, to: SECRET } },
  { kind: "SecretList", items: [{ metadata: { name: "db" }, data: { username: SECRET } }] },
  { lines: ["-----BEGIN PRIVATE KEY-----", SECRET, "-----END PRIVATE KEY-----"] },
  `app:${SECRET}@db.test:5432/shop`,
  `postgres%3A%2F%2Fapp%3A${SECRET}%40db`,
  `{&quot;password&quot;:&quot;${SECRET}&quot;}`,
  `a:1:{s:8:"password";s:15:"${SECRET}";}`,
])("redacts the secret in %j", (value) => {
  expect(JSON.stringify(runRedaction(value).redactedValue)).not.toContain(SECRET);
});

test("redacts a pass field in an authentication context", () => {
  expect(runRedaction({ user: "app", pass: "boarding" }).redactedValue).toEqual({ user: "app" });
  expect(runRedaction({ smtp: { pass: "boarding" } }).redactedValue).toEqual({ smtp: {} });
});

test.each([
  { pass: "boarding", parking_pass: "P-1042", design_token: "color.primary" },
  { secrets: { db: { name: "db", version: "3" } } },
  { key: "reset_password", from: "noreply@shop.test", to: "ann@shop.test" },
  { title: "Secret", value: "12" },
  { uri: "sip:ann@pbx.test:5060", image: "nginx:1.2@sha256:abcd" },
  { usage: { prompt_tokens: 12, total_tokens: "40" }, max_tokens: 4096, token_count: 3, token_type: "bearer" },
  { next_page_token: JWT, nextForwardToken: "f/3519", pagination: { token: "a81bc" }, cursor: JWT },
  {
    public_key: "ssh-rsa AAAAB3NzaC1yc2E",
    certificate: "-----BEGIN CERTIFICATE-----\nMIIB\n-----END CERTIFICATE-----",
  },
  { token: "USDC", base_token: `0x${"a1".repeat(20)}`, tokens: ["ETH", "Hello", " world"] },
  { token: { symbol: "ETH", name: "Ether", address: `0x${"a1".repeat(20)}`, decimals: 18 } },
  { algorithm: "ed25519", key: KEY, last_used: null },
  { type: "public", key: KEY, scopes: ["verify"] },
  { key: KEY, size: 3, encryption: "AES256" },
  { key: KEY, primaryKey: KEY, community: "gardening", secret_id: KEY },
  { cookies: [{ name: "theme", value: "dark" }], labels: { password: "Password" } },
  { url: "https://a.test/hooks/3f2b8c1e-9d4a-4b7e-a1c6-5e8f0d2b7a94" },
  "docker run -u 1000:1000 app; docker run -u app -p8080:80 app; curl -u user:password a.test",
  { key: "3f2b8c1e-9d4a-4b7e-a1c6-5e8f0d2b7a94", permissions: ["read"] },
  { key: "org_example_commons_lang3_2024", scopes: ["main"] },
  { url: "https://a.test/hooks/useLocalStorageWithTTLCache" },
  { token: "quick", start_offset: 4 },
  { name: "Gift Token", value: "25" },
  { next: "https://a.test/items?limit=20&token=001a0010" },
  { url: "https://a.test/f?X-Amz-Credential=AB12CD34%2F2024&X-Amz-Signature=9f86d081884c" },
  { secret: true, has_password: "yes", title: "Plan", content: "Meet at noon" },
  { secret_name: "db", secrets: ["db-password", "TLS_KEY"], secretKeyRef: { name: "db", key: "password" } },
  { secrets: [{ name: "DEPLOY_KEY", created_at: "2024-01-01T00:00:00Z" }], secret: { secretName: "tls" } },
  { key: "PROJ-12", issue_key: "PROJ-12", idempotency_key: "8f14e45fceea167a", boarding_pass: "BP-1234" },
  { name: "password_min_length", value: "8" },
  { label: "Password", value: "password" },
  { type: "password", name: "login", required: ["password", "email"] },
  { errors: { password: ["is too short"], token: "has expired" } },
  { properties: { password: { type: "string", description: "The password.", format: "password" } } },
  { api_key: "<your-api-key>", password: "********", PWD: "/home/app" },
  "Set API_KEY=YOUR_API_KEY, then send Authorization: Bearer <token> to postgres://user:password@host/db.",
  // biome-ignore lint/suspicious/noTemplateCurlyInString: the fixture contains config file variable references
  "password: ${DB_PASSWORD}\ntoken: ${{ secrets.TOKEN }}\nurl: https://a.test:8443/u/@ada\n",
  "Password: must have 8 characters. The token is expired, and the secret: nobody knows.",
  "interface A {\n  token: string;\n}\nconst apiKey = process.env.API_KEY;\npassword = input()\nlogin(password=pw)\n",
  "import os\nclass Client:\n    token: Token\n    def login(self, secret: Secret):\n        password = pw\n        return token\n",
  "A key starts with -----BEGIN PRIVATE KEY----- and is in PEM format.",
])("preserves non-secret data: %j", (value) => {
  expect(runRedaction(value)).toEqual({ redactedValue: value, redactedPaths: [] });
});

test("redacts and reports a secret at any depth and encoding, preserving array lengths", () => {
  const wrappers = [
    (value) => ({ item: value, id: 1 }),
    (value) => [0, value, "text"],
    (value) => ({ stored: JSON.stringify(value) }),
    (value) => ({ log: `start\ndata: ${JSON.stringify({ value })}\n` }),
  ];
  const leafValues = [
    { password: SECRET },
    { name: "API_TOKEN", value: SECRET },
    { url: `amqp://app:${SECRET}@mq` },
    { text: `<secret>${SECRET}</secret>` },
  ];
  fc.assert(
    fc.property(
      fc.constantFrom(...leafValues),
      fc.array(fc.constantFrom(...wrappers), { maxLength: 4 }),
      (leaf, wrapperChain) => {
        const value = [wrapperChain.reduce((nestedValue, wrapValue) => wrapValue(nestedValue), leaf), null];
        const result = runRedaction(value);
        expect(JSON.stringify(result)).not.toContain(SECRET);
        expect(result.redactedPaths).not.toEqual([]);
        expect(result.redactedValue).toHaveLength(2);
        expect(runRedaction(value)).toEqual(result);
      },
    ),
    { seed: 1, numRuns: 300 },
  );
});

test("modifies a value if and only if it reports a redacted path", () => {
  const fragments = [
    "password",
    "token",
    "a1",
    "=",
    ": ",
    "\n",
    '"',
    "<",
    ">",
    "/",
    ",",
    "- ",
    "{",
    "}",
    "[",
    "]",
    " ",
  ];
  const textArbitrary = fc
    .array(fc.constantFrom(...fragments), { maxLength: 14 })
    .map((selectedFragments) => selectedFragments.join(""));
  fc.assert(
    fc.property(fc.oneof(fc.jsonValue(), textArbitrary), (value) => {
      const { redactedValue, redactedPaths } = runRedaction(value);
      expect(redactedValue === value).toBe(redactedPaths.length === 0);
    }),
    { seed: 1, numRuns: 2000 },
  );
});
