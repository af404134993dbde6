/**
 * The next step for a command-line user. Messages name no flag or command, because the library reports them too, so the
 * CLI appends the text for `action`.
 */
export interface Hint {
  action:
    | "generate"
    | "generateOnline"
    | "createProject"
    | "passSource"
    | "passAgainst"
    | "passOutput"
    | "passDialect"
    | "passHeader"
    | "passCa"
    | "passName"
    | "passOverlay"
    | "passArazzo"
    | "allowRef"
    | "overwriteFile"
    | "ignoreRestrictions"
    | "replaceEntry"
    | "printEntry"
    | "raiseAccess"
    | "exportAll";
  /** The argument of the flag or command, such as the project directory. */
  value?: string;
}
