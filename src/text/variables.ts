const VARIABLE_REFERENCE_PATTERN = /\$\{([A-Za-z_]\w*)\}/g;

/** Returns the environment variables that `text` references as `${NAME}`. */
export function listReferencedVariables(text: string): string[] {
  return [...text.matchAll(VARIABLE_REFERENCE_PATTERN)].map((match) => match[1] as string);
}

export function expandVariables(text: string, readVariable: (variable: string) => string): string {
  return text.replace(VARIABLE_REFERENCE_PATTERN, (_, variable: string) => readVariable(variable));
}

/** Joins `components` into an environment variable name: `("pet-shop", "apiKey")` returns `PET_SHOP_API_KEY`. */
export function formatVariableName(...components: string[]): string {
  return components
    .join("_")
    .replace(/([a-z0-9])([A-Z])/g, "$1_$2")
    .replace(/[^A-Za-z0-9]+/g, "_")
    .replace(/^_|_$/g, "")
    .toUpperCase();
}
