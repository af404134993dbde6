import { existsSync } from "node:fs";
import { isDeepStrictEqual } from "node:util";
import { InputError } from "../errors/input-error.js";
import {
  copyWithValueAtPath,
  getOwnProperty,
  getValueAtPath,
  isJsonObject,
  type Json,
  type JsonObject,
} from "../json/values.js";
import type { ClientConfigFile } from "./client.js";
import { jsonFormat } from "./formats/json.js";
import { tomlFormat } from "./formats/toml.js";

const CONFIG_FORMATS = { json: jsonFormat, toml: tomlFormat };
const SERVER_FILE_PATTERN = /^(?<project>([A-Za-z]:|[\\/]).*)[\\/]dist[\\/]server\.js$/;

export interface ServerEntry {
  client: Pick<ClientConfigFile, "format" | "serversKey">;
  name: string;
  value: JsonObject;
}

/** Returns the text of a config file that contains only this entry. */
export function formatServerEntry({ client, name, value }: ServerEntry): string {
  return CONFIG_FORMATS[client.format].setValue("", [client.serversKey, name], value);
}

/** Returns `text` with the entry added or updated. Preserves fields that the user added to an existing entry. */
export function upsertServerEntry(
  text: string,
  file: string,
  { client, name, value }: ServerEntry,
  force = false,
): string {
  const format = CONFIG_FORMATS[client.format];
  const path = [client.serversKey, name];
  const currentConfig = format.parse(text, file) as Json;
  if (!isJsonObject(currentConfig))
    throw new InputError("invalid_input", `${file}: the top-level value must be an object.`);
  if (Object.hasOwn(currentConfig, client.serversKey) && !isJsonObject(currentConfig[client.serversKey]))
    throw new InputError("invalid_input", `${file}: ${client.serversKey} must be an object.`);

  const existingEntry = getValueAtPath(currentConfig, path);
  const updates = isJsonObject(existingEntry) ? computeEntryUpdates(existingEntry, value) : undefined;
  if (existingEntry !== undefined && !updates && !force)
    throw new InputError("conflict", `${file}: a different server named ${name} already exists.`, {
      action: "replaceEntry",
    });
  const edits: [string[], Json][] = updates?.map(([keys, fieldValue]) => [[...path, ...keys], fieldValue]) ?? [
    [path, value],
  ];
  const updatedText = edits.reduce(
    (currentText, [keyPath, fieldValue]) => format.setValue(currentText, keyPath, fieldValue),
    text,
  );
  const expectedConfig = edits.reduce(
    (config, [keyPath, fieldValue]) => copyWithValueAtPath(config, keyPath, fieldValue),
    currentConfig,
  );
  if (!tryPredicate(() => isDeepStrictEqual(format.parse(updatedText, file), expectedConfig)))
    throw new InputError("invalid_input", `${file}: ${client.serversKey} cannot be edited automatically.`, {
      action: "printEntry",
    });
  return updatedText;
}

/** Returns undefined if `existingEntry` is for another server. A project whose directory is missing counts as moved. */
function computeEntryUpdates(existingEntry: JsonObject, expectedEntry: JsonObject): [string[], Json][] | undefined {
  const findChangedFields = (values: JsonObject): [string[], Json][] =>
    Object.entries(values).flatMap(([key, fieldValue]): [string[], Json][] =>
      isDeepStrictEqual(getOwnProperty(existingEntry, key), fieldValue) ? [] : [[[key], fieldValue]],
    );
  if (!Array.isArray(expectedEntry.args)) return findChangedFields(expectedEntry).length === 0 ? [] : undefined;
  const [serverFile = ""] = expectedEntry.args;
  const args = Array.isArray(existingEntry.args) ? existingEntry.args : [];
  const index = args.findIndex((arg) => arg === serverFile || isMissingProjectFile(arg));
  if (index < 0) return undefined;
  // Preserves a wrapper command that the user configured.
  const command = /(^|[\\/])node(js)?(\.exe)?$/i.test(String(existingEntry.command))
    ? expectedEntry.command
    : existingEntry.command;
  return findChangedFields({ command: command ?? null, args: args.with(index, serverFile) });
}

function isMissingProjectFile(arg: Json): boolean {
  const projectDirectory = SERVER_FILE_PATTERN.exec(String(arg))?.groups?.project;
  return projectDirectory !== undefined && !existsSync(projectDirectory);
}

function tryPredicate(predicate: () => boolean): boolean {
  try {
    return predicate();
  } catch (error) {
    if (error instanceof InputError) return false;
    throw error;
  }
}
