/** yargs returns an array for a repeated option. The last value takes precedence. */
export function getLastValue<T>(value: T | T[]): T {
  return Array.isArray(value) ? (value.at(-1) as T) : value;
}

export const STRING_OPTION = { type: "string", requiresArg: true, coerce: getLastValue<string> } as const;
export const NUMBER_OPTION = { type: "number", requiresArg: true, coerce: getLastValue<number> } as const;
export const LIST_OPTION = { type: "string", array: true, requiresArg: true } as const;

export function defineChoices<const Choice extends string>(
  choices: readonly Choice[],
): { choices: readonly Choice[]; coerce(value: Choice | Choice[]): Choice } {
  return { choices, coerce: getLastValue };
}
