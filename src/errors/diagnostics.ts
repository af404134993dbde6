import type { Diagnostic, SourceLocation } from "../model/diagnostic.js";

const MAX_POINTER_TOKENS = 16;

export function formatLocation({ file, line, pointer }: SourceLocation): string {
  const tokens = pointer?.split("/") ?? [];
  const displayedTokens =
    tokens.length > MAX_POINTER_TOKENS ? [...tokens.slice(0, 9), "…", ...tokens.slice(-2)] : tokens;
  return `${file}${line ? `:${line}` : ""}${pointer ? `#${displayedTokens.join("/")}` : ""}`;
}

export function formatDiagnostic({ location, cause, remedy: suggestion }: Diagnostic): string {
  return `${formatLocation(location)}: ${cause}${suggestion ? ` ${suggestion}` : ""}`;
}
