import type { Hint } from "../model/hint.js";
import type { ErrorCode } from "./codes.js";

/** A warning or an error. */
export interface Notice {
  message: string;
  hint?: Hint;
}

/** A fatal usage or input error. The CLI prints it as one line, with exit status 2. */
export class InputError extends Error {
  override readonly name = "InputError";

  constructor(
    readonly code: ErrorCode,
    message: string,
    readonly hint?: Hint,
  ) {
    super(message);
  }
}

/** An invalid option. `option` is its camelCase name, which the CLI replaces with the flag. */
export class OptionError extends InputError {
  constructor(
    readonly option: string,
    readonly reason: string,
  ) {
    super("invalid_option", `${option}: ${reason}`);
  }
}

/** An invalid config entry. `path` locates the entry, so its line number can be reported. */
export class ConfigError extends Error {
  constructor(
    readonly path: (string | number)[],
    message: string,
    readonly hint?: Hint,
  ) {
    super(message);
  }
}
