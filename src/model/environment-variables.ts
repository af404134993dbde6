export interface EnvironmentVariable {
  name: string;
  description: string;
  /** True if most users must set the variable. False for alternatives and variables with a default. */
  isRequired: boolean;
  /** Set if the default value is a project file. Replaces `description` in a package, which omits that file. */
  packagedDescription?: string;
}
