import { CREDENTIAL_NAME_SUFFIXES } from "../language/credential-suffixes.js";

export const REDACTED = "[redacted]";

/** Secrets of at least this length are redacted everywhere. Shorter secrets can collide with ordinary data. */
const MIN_LONG_SECRET_LENGTH = 8;

/** Tracks the server's credentials, so they can be redacted from results and logs if an API echoes them. */
export class SecretRegistry {
  /** Sorted by descending length, since one secret may contain another. */
  private secretValues: string[] = [];
  /** Matches short secrets only in contexts that indicate an echoed credential. */
  private shortEchoPattern?: RegExp;
  /** Matches short secrets as whole words in any context. */
  private shortWordPattern?: RegExp;
  private readonly credentialNames = new Set(CREDENTIAL_NAME_SUFFIXES);

  /** `name` is the header, query parameter or cookie that carries `secret`. */
  addSecret(secret: string, name?: string): string {
    if (secret === "" || (this.secretValues.includes(secret) && (name === undefined || this.credentialNames.has(name))))
      return secret;
    const encodedValues = [secret, encodeURIComponent(secret), new URLSearchParams({ "": secret }).toString().slice(1)];
    this.secretValues = [...new Set([...this.secretValues, ...encodedValues])].sort((a, b) => b.length - a.length);
    if (name !== undefined) this.credentialNames.add(name);
    if (secret.length < MIN_LONG_SECRET_LENGTH) {
      const shortSecrets = this.secretValues.filter(({ length }) => length < MIN_LONG_SECRET_LENGTH);
      const labelPattern = buildLabelPattern([...this.credentialNames]);
      this.shortEchoPattern = new RegExp(
        shortSecrets.map((shortSecret) => buildEchoPattern(shortSecret, labelPattern)).join("|"),
        "gu",
      );
      this.shortWordPattern = new RegExp(shortSecrets.map(buildWordPattern).join("|"), "gu");
    }
    return secret;
  }

  redactText(text: string): string {
    const redactedText = this.redactLongSecrets(text);
    return this.shortEchoPattern ? redactedText.replace(this.shortEchoPattern, REDACTED) : redactedText;
  }

  /** Also redacts every whole-word match of a short secret. Used for error text, where false positives are harmless. */
  redactErrorText(text: string): string {
    const redactedText = this.redactLongSecrets(text);
    return this.shortWordPattern ? redactedText.replace(this.shortWordPattern, REDACTED) : redactedText;
  }

  containsSecret(text: string): boolean {
    return this.secretValues.includes(text) || this.redactLongSecrets(text) !== text;
  }

  private redactLongSecrets(text: string): string {
    let redactedText = text;
    for (const secret of this.secretValues) {
      if (secret.length < MIN_LONG_SECRET_LENGTH) break;
      if (redactedText.length >= secret.length && redactedText.includes(secret))
        redactedText = redactedText.replaceAll(secret, REDACTED);
    }
    return redactedText;
  }
}

/** Treats hyphens and inner dots as word characters, so a segment of a UUID, hostname or decimal never matches. */
function buildWordPattern(secret: string): string {
  return String.raw`(?<![\p{L}\p{N}_\-]|[\p{L}\p{N}]\.)${RegExp.escape(secret)}(?![\p{L}\p{N}_\-]|\.[\p{L}\p{N}])`;
}

/** Matches a credential prefix: an authentication scheme, one of `names` with a separator, or a URL username. */
function buildLabelPattern(names: string[]): string {
  const namePattern = names.map((text) => RegExp.escape(text)).join("|");
  return String.raw`(?i:bearer |token |(?:${namePattern})\\?["']?(?:=|: ?)\\?["']?|://[^/:@\s]*:)`;
}

/** Requires `labelPattern` as a prefix only if `secret` is very short or resembles a word or number. */
function buildEchoPattern(secret: string, labelPattern: string): string {
  const wordPattern = buildWordPattern(secret);
  if (secret.length >= 4 && !/^(\p{Lu}?\p{Ll}+|\p{Lu}+|[\d.]+)$/u.test(secret)) return wordPattern;
  // The lookahead precedes the lookbehind because it is cheaper.
  const labelledPattern = `(?=${RegExp.escape(secret)})(?<=${labelPattern})${wordPattern}`;
  return secret.length >= 6 ? `^${wordPattern}$|${labelledPattern}` : labelledPattern;
}
