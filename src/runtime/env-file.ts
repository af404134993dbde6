import { readFileSync, statSync } from "node:fs";
import { parse } from "dotenv";
import { getOwnProperty } from "../json/values.js";
import { decodeText } from "../text/decoding.js";
import { SettingError } from "./errors.js";

/** dotenv truncates an unquoted value at any `#`, whereas shells and Docker do so only after a space. */
const UNQUOTED_HASH_PATTERN = /^[ \t]*(?:export[ \t]+)?(\w+)[ \t]*=[ \t]*([^\s"'`#][^\s#]*|(?<==)(?=#\S))#/;

/** Parses a `.env` file. Throws if a value would be truncated at `#` or is not valid UTF-8. */
export function readEnvFile(file: string): Record<string, string> {
  if (statSync(file).isDirectory())
    throw new SettingError(`${file}: expected a file, got a directory. Move or rename the directory.`);
  const text = decodeText(readFileSync(file));
  const variables = parse(text);
  for (const [index, line] of text.split("\n").entries()) {
    const [, name = "", valuePrefix] = UNQUOTED_HASH_PATTERN.exec(line) ?? [];
    if (valuePrefix !== undefined && getOwnProperty(variables, name) === valuePrefix)
      throw new SettingError(`${file}:${index + 1}: an unquoted # truncates the value of ${name}. Quote the value.`);
  }
  const invalidVariableName = Object.keys(variables).find((name) => variables[name]?.includes("\ufffd"));
  if (invalidVariableName)
    throw new SettingError(`${file}: the value of ${invalidVariableName} is not valid UTF-8. Save the file as UTF-8.`);
  return variables;
}
