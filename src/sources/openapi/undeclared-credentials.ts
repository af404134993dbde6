import {
  AMBIGUOUS_CREDENTIAL_INPUT_PATTERN,
  CREDENTIAL_DESCRIPTION_PATTERN,
  CREDENTIAL_INPUT_PATTERN,
} from "../../language/auth-words.js";
import type { OperationEntry } from "./operations.js";
import type { DeclaredParameter } from "./parameters.js";
import type { SecuritySchemeRegistry } from "./security.js";

/**
 * Many specs declare a credential as a regular parameter, which would require the model to supply the secret. A query
 * parameter must occur in a third of the operations, since a rare one may be data, such as a token to revoke.
 */
export function registerCredentialParameters(entries: OperationEntry[], security: SecuritySchemeRegistry): void {
  const candidates = entries.flatMap(({ parameters }) => parameters).filter(isLikelyCredential);
  const occurrencesByKey = Map.groupBy(candidates, ({ location, name }) => `${location} ${name.toLowerCase()}`);
  for (const occurrences of occurrencesByKey.values()) {
    const [{ location, name, description = "" }] = occurrences as [DeclaredParameter];
    if (security.isCredentialParameter(location, name)) continue;
    if (location === "header" || (location === "query" && occurrences.length >= entries.length / 3)) {
      security.addParameterCredential(location, name, description);
    }
  }
}

function isLikelyCredential({ name, description = "" }: DeclaredParameter): boolean {
  const normalizedName = name.toLowerCase().replace(/[^a-z]/g, "");
  return (
    CREDENTIAL_INPUT_PATTERN.test(normalizedName) ||
    (AMBIGUOUS_CREDENTIAL_INPUT_PATTERN.test(normalizedName) && CREDENTIAL_DESCRIPTION_PATTERN.test(description))
  );
}
