import { EXAMPLE_VALUE_PATTERN } from "../../../language/placeholders.js";
import type { TextSpan } from "../../../secrets/formats.js";
import { isReadableIdentifier, isSecretPlaceholder } from "../../../secrets/values.js";

/**
 * Patterns for secrets identified by their position in a command, statement or URL instead of by `name=value`. Each
 * entry has a cheap prefilter and a pattern with bounded repetition whose `secret` group is redacted.
 */
const POSITIONAL_PATTERNS: [hintPattern: RegExp, pattern: RegExp][] = [
  // `-u user:password`. Requires `curl`, because `-u 1000:1000` and `-u app:app` elsewhere specify a user and group.
  [/curl /, /\bcurl [^\n|;]{0,300}?(?<= )(?:-u ?|--user[ =])["']?[\w.@-]{1,64}:(?<secret>[^\s"']{1,128})/dg],
  // `-u user -pPassword`. A numeric value is a port.
  [/ -p\S/, / -u ?[\w.-]{1,64} (?:-h ?[\w.-]{1,100} )?-p["']?(?![\d.:]{1,40}(?:[\s/]|$))(?<secret>[^\s"']{4,128})/dg],
  [/jdbc:/, /\bjdbc:[\w:]{1,40}:\w{1,64}\/(?<secret>[^\s@"']{1,128})@/dg],
  [
    /(?:PASSWORD|BY) '/i,
    /\b(?:PASSWORD|(?:with|encrypted) password|IDENTIFIED (?:WITH \w{1,40} )?BY|identified by) '(?<secret>[^'\n]{1,128})'/dg,
  ],
  // A database URL without a scheme, and a percent-encoded URL.
  [
    /@[\w.-]{1,100}:\d{2,5}\/\w/,
    /(?<![\w:/.@-])(?:\/\/)?[\w.-]{1,64}:(?<secret>[^\s"'/:]{1,128})@[\w.-]{1,100}:\d{2,5}\/\w/dg,
  ],
  [/%2F%2F/i, /%3A%2F%2F[\w.-]{0,64}%3A(?<secret>(?:[\w.~!*-]|%(?!2F|40)[\dA-F]{2}){1,128})%40/dgi],
  // JSON in an HTML attribute, and PHP's serialisation format.
  [/&quot;:/, /(?:password|secret|api_?key|access_?token)&quot;: ?&quot;(?<secret>[^&\n]{1,256})&quot;/dgi],
  [/";s:\d/, /(?:password|[_"]pass|secret|api_?key|access_?token)";s:\d{1,4}:"(?<secret>[^"\n]{1,256})";/dgi],
  // A private key in the PPK format.
  [
    /Private-Lines: /,
    /Private-Lines: \d{1,3}\r?\n(?<secret>[A-Za-z\d+/=]{4,80}(?:\r?\n[A-Za-z\d+/=]{4,80}$){0,200})/dgm,
  ],
  // A configuration file directive.
  [/(?:secret|password) "/, /(?<=(?:^|[;{])[ \t]{0,16})(?:secret|password) "(?<secret>[^"\n]{1,256})"(?=;|$)/dgm],
  [/machine /, /\bmachine \S{1,100}\s{1,9}login \S{1,100}\s{1,9}password (?<secret>\S{1,128})/dg],
  // The token in an incoming webhook URL is a credential. Unlike an ID, it has mixed case.
  [
    /hooks?[./]/,
    /(?:\/\/hooks?\.[\w.-]{1,100}|\/(?:web)?hooks?)\/(?:[\w-]{1,40}\/){0,4}(?=[\w-]{0,100}[a-z][A-Z])(?=[\w-]{0,100}?[A-Z][A-Z\d])(?![\w-]{0,100}\/)(?<secret>[\w-]{24,100})/dg,
  ],
  [/\/bot\d/, /\/bot\d{6,12}:(?<secret>[\w-]{30,60})/dg],
];
export const POSITIONAL_HINT_PATTERN = new RegExp(
  POSITIONAL_PATTERNS.map(([hintPattern]) => hintPattern.source).join("|"),
  "i",
);

export function findPositionalSecrets(text: string): TextSpan[] {
  if (!POSITIONAL_HINT_PATTERN.test(text)) return [];
  const spans: TextSpan[] = [];
  for (const [hintPattern, pattern] of POSITIONAL_PATTERNS) {
    if (!hintPattern.test(text)) continue;
    for (const match of text.matchAll(pattern)) {
      const [start, end] = match.indices?.groups?.secret ?? [0, 0];
      const secret = text.slice(start, end);
      // A long camelCase identifier, as in a documentation URL, is not a token.
      const isLongIdentifier = secret.length >= 24 && isReadableIdentifier(secret);
      if (!isLongIdentifier && !isSecretPlaceholder(secret) && !EXAMPLE_VALUE_PATTERN.test(secret))
        spans.push({ start, end });
    }
  }
  return spans;
}
