import { EXAMPLE_MARKER_PATTERN, EXAMPLE_PASSWORD_PATTERN, PLACEHOLDER_PATTERN } from "../language/placeholders.js";
import {
  CREDENTIAL_CONSTANT_NAME_PATTERN,
  IDENTIFIER_NAME_PATTERN,
  PUBLIC_NAME_PATTERN,
} from "../language/secret-names.js";
import { classifyName } from "./field-names.js";
import { isSecretPlaceholder, isSecretValue } from "./values.js";

/** Example markers are searched within this length, since a long key can contain one by chance. */
const MAX_EXAMPLE_CHARS = 120;
const HINT_CHARS = 6;

interface SecretFormat {
  kind: string;
  /** The `secret` capture group, if present, is the span to redact. Each pattern runs in linear time. */
  pattern: RegExp;
  isIdentifierOnly?: boolean;
}

/** Credentials that are detected by their format alone. */
const SECRET_FORMATS: SecretFormat[] = [
  {
    kind: "a private key",
    pattern:
      /-----BEGIN [A-Z\d ]{0,20}PRIVATE KEY(?: BLOCK)?-----(?:(?=(?:[^-]|-(?!----)){0,400}?[A-Za-z\d+/]{4})(?:[\w\s+/=\\:,.]|-(?!----)){1,20000}-----END [A-Z\d ]{1,40}-----|(?:(?:\s|\\[rn]){1,80}[A-Za-z\d+/=]{16,}){1,400})/dg,
  },
  { kind: "an access key", pattern: /\b(?:AKIA|ASIA)[A-Z0-9]{16}\b/dg, isIdentifierOnly: true },
  { kind: "an access key", pattern: /\bAIza[\w-]{35}\b/dg },
  {
    kind: "an access token",
    pattern:
      /(?<![\w-])(?:gh[pousr]_[A-Za-z0-9]{36,}|github_pat_\w{60,}|glpat-[\w-]{20,}|npm_[A-Za-z0-9]{36}|xox[abprs]-\d[\w-]{20,}|(?:[sr]k_(?:live|test)|whsec)_[A-Za-z0-9]{16,}|sk-(?=[\w-]{0,200}\d)(?=[\w-]{0,60}[A-Za-z\d]{16})[\w-]{32,})/dg,
  },
  { kind: "a signed token", pattern: /(?<![\w-])eyJ[\w-]{10,}\.eyJ[\w-]{8,}\.[\w-]{16,}/dg },
  {
    kind: "a password in a URL",
    pattern:
      /:\/\/(?!user(?:name)?:(?:pass(?:word)?|pwd)@)[^\s:/?#"'<>[\]]{0,128}:(?!\d+,)(?<secret>[^\s/?#"\\]{1,256}|(?!\d+[/?#])[^\s@"\\]{1,128})@(?=[\w[/…-])/dgi,
  },
  { kind: "a token in a URL", pattern: /:\/\/(?=[\w-]{0,128}\d)(?<secret>[A-Za-z\d]{24,128})@(?=\w)/dg },
  {
    kind: "a password in a URL",
    pattern: /(?<![\w.-])[\w.-]{1,64}:(?<secret>[^\s"':]{1,128})@(?=tcp\(|unix\()/dg,
  },
  {
    kind: "a bearer token",
    pattern: /\bBearer (?=[\w.~+/-]{0,200}\d)(?=[\w.~+/-]{0,200}[A-Za-z])(?<secret>[\w.~+/-]{24,}=*)/dg,
  },
  {
    kind: "a password hash",
    pattern: /\$(?:2[abxy]\$\d\d|argon2(?:id|i|d)|scrypt|pbkdf2[\w-]{0,10}|apr1|[156y])\$[\w./+=,$-]{22,}/dg,
  },
];
/** Text that does not match this pattern matches none of `SECRET_FORMATS`, so the per-format scans can be skipped. */
export const SECRET_PREFILTER_PATTERN =
  /-----BEGIN |A[KS]IA|AIza|gh[pousr]_|github_pat_|glpat-|npm_|xox|[sr]k[_-]|whsec_|eyJ|:\/\/[^\s/:@]{0,128}[:@]|@tcp\(|@unix\(|Bearer |\$\w[\w-]{0,16}\$/;

export interface TextSpan {
  start: number;
  end: number;
}

interface SecretMatch {
  kind: string;
  /** A prefix that is long enough to locate the secret, but too short to use. */
  hint: string;
}

function* matchFormats(text: string): Generator<TextSpan & { format: SecretFormat; match: string }> {
  if (!SECRET_PREFILTER_PATTERN.test(text)) return;
  for (const format of SECRET_FORMATS) {
    for (const match of text.matchAll(format.pattern)) {
      const [start, end] = match.indices?.groups?.secret ?? [match.index, match.index + match[0].length];
      yield { start, end, format, match: match[0] };
    }
  }
}

/** Finds credentials in response `text`. A match is treated as real unless it is marked as an example. */
export function findSecretSpans(text: string): TextSpan[] {
  const spans: TextSpan[] = [];
  for (const { start, end, format } of matchFormats(text)) {
    const secret = text.slice(start, end);
    const isExample =
      isSecretPlaceholder(secret) || (secret.length < MAX_EXAMPLE_CHARS && EXAMPLE_MARKER_PATTERN.test(secret));
    if (!format.isIdentifierOnly && !isExample) spans.push({ start, end });
  }
  return spans;
}

/** Finds the first credential in documentation or code, where examples are common and false positives are costly. */
export function findSecret(text: string): SecretMatch | undefined {
  for (const { start, end, format, match } of matchFormats(text)) {
    const isExample =
      isPlaceholder(match.slice(0, MAX_EXAMPLE_CHARS)) ||
      (match.startsWith("://") && EXAMPLE_PASSWORD_PATTERN.test(text.slice(start, end))) ||
      (match.startsWith("-----") && !/[A-Za-z\d+/]{60}/.test(match)) ||
      /^[sr]k_test_/.test(match);
    if (!isExample) return { kind: format.kind, hint: `${match.replace(/^Bearer |^:\/\//, "").slice(0, HINT_CHARS)}…` };
  }
  return undefined;
}

export function isPlaceholder(value: string): boolean {
  return PLACEHOLDER_PATTERN.test(value);
}

const GENERATED_KEY_PATTERN = /^(?=.*\d)(?=.*[a-z])(?:[a-z]{1,8}[_-])?(?:[\da-f]{32,}|(?=.*[g-z])[a-z\d]{24,})$/i;
const UUID_PATTERN = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i;

/** Whether `value`, set in mcpgen.yaml for the argument or header `name`, is a credential. */
function isSecretConstant(name: string, value: string): boolean {
  if (isSecretPlaceholder(value)) return false;
  const normalizedName = name.toLowerCase().replace(/[^a-z]/g, "");
  if (isSecretValue(name, value) || findSecretSpans(value).length > 0) return true;
  if (CREDENTIAL_CONSTANT_NAME_PATTERN.test(normalizedName)) return true;
  if (classifyName(name) === "position") return false;
  if (IDENTIFIER_NAME_PATTERN.test(normalizedName) || PUBLIC_NAME_PATTERN.test(normalizedName)) return false;
  return GENERATED_KEY_PATTERN.test(value) || (UUID_PATTERN.test(value) && normalizedName.endsWith("key"));
}

/** Searches the constant `value` recursively, and returns each credential with the name of its field. */
export function findSecretConstants(name: string, value: unknown): { name: string; value: string }[] {
  if (typeof value === "string") return isSecretConstant(name, value) ? [{ name, value }] : [];
  if (typeof value !== "object" || value === null) return [];
  return Object.entries(value).flatMap(([key, member]) =>
    findSecretConstants(Array.isArray(value) || key === "value" ? name : key, member),
  );
}
