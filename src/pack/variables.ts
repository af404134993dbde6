import { PUBLIC_VARIABLE_PATTERN } from "../language/auth-words.js";
import type { EnvironmentVariable } from "../model/environment-variables.js";

/** The members are those of an environment variable in server.json. */
export interface PackageVariable {
  name: string;
  description: string;
  isRequired: boolean;
  isSecret: boolean;
}

const HOOK_VARIABLE_PATTERN = /\.(secret|setting)\(\s*(["'`])([A-Za-z_]\w*)\2/g;

/** Returns the variables to configure at installation: `sourceVariables`, and the variables that hooks read. */
export function collectPackageVariables(
  sourceVariables: EnvironmentVariable[],
  customCode: string[],
): PackageVariable[] {
  const hookVariables = customCode.flatMap((code) =>
    [...code.matchAll(HOOK_VARIABLE_PATTERN)].map(({ 1: kind, 3: name = "" }) => ({
      name,
      description: "Used to authenticate or sign requests.",
      isRequired: true,
      isSecret: kind === "secret",
    })),
  );
  const variables = [
    ...sourceVariables.map(({ name, description, isRequired, packagedDescription }) => ({
      name,
      description: packagedDescription ?? description,
      isRequired: isRequired || packagedDescription !== undefined,
      isSecret: !PUBLIC_VARIABLE_PATTERN.test(name),
    })),
    ...hookVariables,
  ];
  return variables.filter(({ name }, index) => variables.findIndex((variable) => variable.name === name) === index);
}
