import { isDeepStrictEqual } from "node:util";
import { deduplicate, getOwnProperty } from "../json/values.js";
import { isSecretName } from "../secrets/field-names.js";
import { findDifferences } from "../snapshot/compare.js";
import { SETTING_PREFIX, TABLE_PREFIX } from "../snapshot/entries.js";
import { removeParameterNames } from "../snapshot/path-template.js";
import { isArgumentVisible } from "../snapshot/schemas.js";
import type { Entries, ToolSnapshot } from "../snapshot/types.js";
import { type ChangeKind, createChange, reportItems, type ToolChange } from "./change.js";
import { diffDescriptions } from "./description-changes.js";
import { diffProperties } from "./property-changes.js";
import type { SchemaChange, SchemaDiff } from "./schema-diff.js";

export interface ToolComparison {
  name: string;
  oldTool: ToolSnapshot;
  newTool: ToolSnapshot;
  inputs: SchemaDiff;
  outputs: SchemaDiff;
  /** Returns the current ID of a previous operation, or undefined if it was removed. */
  remapOperationId(id: string): string | undefined;
}

/** The title of a summary, and the verb between a path and its detail. */
const SCHEMA_SUMMARIES: Partial<Record<ChangeKind, [title: string, verb?: string]>> = {
  argumentRemoved: ["Removed arguments"],
  argumentRequired: ["Newly required arguments"],
  argumentNarrowed: ["Narrowed arguments", "no longer accepts"],
  argumentAdded: ["New optional arguments"],
  argumentMetadata: ["Changed argument metadata", "has"],
  argumentWidened: ["Widened arguments", "also accepts"],
  resultFieldRemoved: ["Removed result fields"],
  resultTypeChanged: ["Changed result field types", "is now"],
  resultFieldAdded: ["New result fields"],
  resultValues: ["Result fields have new possible values", "may be"],
};

const REQUIREMENTS = [undefined, "sometimes", "always"];

export function diffTool(comparison: ToolComparison): ToolChange[] {
  const structuralChanges = [...diffArguments(comparison), ...diffOperations(comparison), ...diffResults(comparison)];
  const { oldTool, newTool } = comparison;
  return [
    ...diffNames(oldTool, newTool),
    ...diffProperties(oldTool, newTool),
    ...structuralChanges,
    ...diffDescriptions(oldTool, newTool, structuralChanges.length > 0),
  ];
}

/** Compares the entries for settings and table access, which an approval also covers. */
export function diffBehavior({ name, oldTool, newTool, remapOperationId }: ToolComparison): ToolChange[] {
  const selectBehavior = ({ entries }: ToolSnapshot, mapId: (id: string) => string | undefined): Entries =>
    Object.fromEntries(
      Object.entries(entries)
        .filter(([label]) => label.startsWith(SETTING_PREFIX) || label.startsWith(TABLE_PREFIX))
        .map(([label, entry]) => [label.replace(/(?<= of ).*/, (id) => mapId(id) ?? id), entry]),
    );
  const differences = findDifferences(selectBehavior(oldTool, remapOperationId), selectBehavior(newTool, String));
  const labels = differences.flatMap(({ path }) => path);
  return reportItems(name, "behavior", "Changed", labels, labels);
}

function diffNames({ tool: oldTool }: ToolSnapshot, { tool: { name, aliases = [] } }: ToolSnapshot): ToolChange[] {
  const changes = [oldTool.name, ...(oldTool.aliases ?? [])]
    .filter((oldName) => oldName !== name && !aliases.includes(oldName))
    .map((oldName) => createChange(oldName, "toolRenamed", `Renamed to ${name}.`));
  if (name !== oldTool.name && aliases.includes(oldTool.name))
    changes.push(createChange(name, "toolAliased", `Renamed from ${oldTool.name}, which remains an alias.`));
  return changes;
}

function summarizeChanges(toolName: string, kind: ChangeKind, changes: SchemaChange[] = []): ToolChange[] {
  const [title = "", verb] = SCHEMA_SUMMARIES[kind] ?? [];
  const describeChange = (path: string, detail?: string): string =>
    detail ? `${path || "the result"} ${verb} ${detail}` : path;
  const items = changes.map(({ path, detail, variant }) =>
    describeChange(variant ? `${path} (in ${variant})` : path, detail),
  );
  const causes = changes.map(({ path, detail }) => describeChange(path.replace(/^.*\.(?=[^*])/, ""), detail));
  return reportItems(toolName, kind, title, deduplicate(items), deduplicate(causes));
}

/** Compares each variant of a union whose fields are separate arguments. The argument schemas merge all variants. */
function diffFlattenedUnions({ oldTool, newTool, inputs, remapOperationId }: ToolComparison): SchemaChange[] {
  return (oldTool.flattenedUnions ?? []).flatMap((oldUnion) => {
    const newUnion = newTool.flattenedUnions?.find(
      ({ operation, path }) =>
        operation === remapOperationId(oldUnion.operation) && isDeepStrictEqual(path, oldUnion.path),
    );
    if (!newUnion) return [];
    return inputs.findChanges(oldUnion.schema, newUnion.schema).flatMap((change) => {
      const [, field = "", pathSuffix = ""] = /^([^.[]*)(.*)$/s.exec(change.path) ?? [];
      if (field === "") return [{ ...change, path: "the input" }];
      // `diffArguments` reports a field that is an argument in only one version.
      const argument = getOwnProperty(oldUnion.argumentNames, field) && getOwnProperty(newUnion.argumentNames, field);
      return argument ? [{ ...change, path: argument + pathSuffix }] : [];
    });
  });
}

function diffArguments(comparison: ToolComparison): ToolChange[] {
  const { name, oldTool, newTool, inputs } = comparison;
  const changes = Object.keys({ ...oldTool.arguments, ...newTool.arguments })
    .sort()
    .filter((path) => isArgumentVisible(oldTool, path) || isArgumentVisible(newTool, path))
    .flatMap((path): SchemaChange[] => {
      const oldArgument = getOwnProperty(oldTool.arguments, path);
      const newArgument = getOwnProperty(newTool.arguments, path);
      if (!newArgument) return path === "more_arguments" ? [] : [{ kind: "removed", path }];
      const delta = REQUIREMENTS.indexOf(newArgument.required) - REQUIREMENTS.indexOf(oldArgument?.required);
      const requirementChanges: SchemaChange[] = delta ? [{ kind: delta > 0 ? "required" : "optional", path }] : [];
      if (!oldArgument) return delta > 0 || path === "more_arguments" ? requirementChanges : [{ kind: "added", path }];
      return [...requirementChanges, ...inputs.findChanges(oldArgument.schema, newArgument.schema, path)];
    })
    .concat(diffFlattenedUnions(comparison));
  const changesByKind = Object.groupBy(changes, ({ kind }) => kind);
  const { added, removed, required, narrowed, metadata, widened = [], optional = [] } = changesByKind;
  const optionalChanges = optional.map((change) => ({ ...change, detail: "no value" }));
  const moves = Object.entries(newTool.arguments).flatMap(([argument, { locations = [] }]) => {
    const oldLocations = getOwnProperty(oldTool.arguments, argument)?.locations ?? [];
    // A location that is only added or only removed belongs to an added or removed operation.
    const oldLocation = oldLocations.find((location) => !locations.includes(location));
    const newLocation = locations.find((location) => !oldLocations.includes(location));
    return oldLocation && newLocation ? `${argument} moved from the ${oldLocation} to the ${newLocation}.` : [];
  });
  return [
    ...(moves.length > 0 ? [createChange(name, "argumentMoved", moves.sort().join(" "), moves)] : []),
    ...summarizeChanges(name, "argumentRemoved", removed),
    ...summarizeChanges(name, "argumentRequired", required),
    ...summarizeChanges(name, "argumentNarrowed", narrowed),
    ...summarizeChanges(name, "argumentAdded", added),
    ...summarizeChanges(name, "argumentMetadata", metadata),
    ...summarizeChanges(name, "argumentWidened", [...widened, ...optionalChanges]),
  ];
}

/** Returns each operation ID of `oldTool`, with its `currentId` if `newTool` still calls the operation. */
function pairOperations({ oldTool, newTool, remapOperationId }: ToolComparison): { id: string; currentId?: string }[] {
  return Object.keys(oldTool.results)
    .sort()
    .map((id) => {
      const currentId = remapOperationId(id);
      return currentId && getOwnProperty(newTool.results, currentId) ? { id, currentId } : { id };
    });
}

function diffOperations(comparison: ToolComparison): ToolChange[] {
  const { name, oldTool, newTool } = comparison;
  const pairs = pairOperations(comparison);
  const removedIds = pairs.filter(({ currentId }) => !currentId).map(({ id }) => id);
  const addedIds = Object.keys(newTool.results).filter((id) => pairs.every(({ currentId }) => currentId !== id));
  const listDifferences = (getKey: (id: string) => string | undefined): string[] =>
    pairs
      .filter(({ id, currentId }) => currentId && getKey(currentId) !== getKey(id))
      .map(({ id, currentId }) => `${currentId} instead of ${id}`);
  const methodChanges = listDifferences((id) => id.split(" ")[0]);
  const hasPathChanged = methodChanges.length === 0 && oldTool.urlHash !== newTool.urlHash;
  return [
    ...reportItems(name, "operationRemoved", "Removed operations", removedIds, removedIds),
    ...reportItems(name, "operationAdded", "Added operations", addedIds),
    ...reportItems(name, "method", "HTTP method changed", methodChanges),
    ...reportItems(name, "pathChanged", "Path changed", hasPathChanged ? listDifferences(removeParameterNames) : []),
  ];
}

function diffResults(comparison: ToolComparison): ToolChange[] {
  const { name, oldTool, newTool, outputs } = comparison;
  const isVisible = ({ hiddenFields = [] }: ToolSnapshot, path: string): boolean =>
    !path
      .split(/\.|\[\]/)
      .some((key) => hiddenFields.includes(key) || (isSecretName(key) && newTool.tool.effect !== "credential"));
  const allChanges = pairOperations(comparison)
    .flatMap(({ id, currentId }) =>
      currentId ? outputs.findChanges(oldTool.results[id] ?? {}, newTool.results[currentId] ?? {}) : [],
    )
    .map((change) => ({ ...change, path: change.path.replace(/^(items)?\[\]\.?/, "") }));
  const visibleChanges = allChanges.filter(({ kind, path }) => isVisible(kind === "added" ? newTool : oldTool, path));
  const { added = [], removed = [], narrowed = [], widened = [] } = Object.groupBy(visibleChanges, ({ kind }) => kind);
  const [oldHiddenFields, newHiddenFields] = [new Set(oldTool.hiddenFields), new Set(newTool.hiddenFields)];
  for (const path of newHiddenFields.difference(oldHiddenFields)) removed.push({ kind: "removed", path });
  const replacements = findReplacedHiddenFields(name, oldTool, allChanges, added);
  for (const path of oldHiddenFields.difference(newHiddenFields)) added.push({ kind: "added", path });
  // A type change requires both a removed and an added type at the same `path`.
  const { resultTypeChanged, resultValues } = Object.groupBy(widened, ({ path, isType }) =>
    isType && narrowed.some((change) => change.isType && change.path === path) ? "resultTypeChanged" : "resultValues",
  );
  return [
    ...replacements,
    ...summarizeChanges(name, "resultFieldRemoved", removed),
    ...summarizeChanges(name, "resultTypeChanged", resultTypeChanged),
    ...summarizeChanges(name, "resultFieldAdded", added),
    ...summarizeChanges(name, "resultValues", resultValues),
  ];
}

/** Finds removed hidden fields that have a newly added sibling, which may be the same field renamed. */
function findReplacedHiddenFields(
  name: string,
  { hiddenFields = [] }: ToolSnapshot,
  changes: SchemaChange[],
  addedFields: SchemaChange[],
): ToolChange[] {
  const getParentPath = (path: string): string => path.replace(/[^.]*$/, "");
  const removedPaths = deduplicate(changes.filter(({ kind }) => kind === "removed").map(({ path }) => path));
  return removedPaths.flatMap((path) => {
    const hideEntry = hiddenFields.find((entry) => `.${path.replaceAll("[]", "")}`.endsWith(`.${entry}`));
    const siblings = hideEntry ? addedFields.filter((field) => getParentPath(field.path) === getParentPath(path)) : [];
    if (siblings.length === 0) return [];
    const summary = `The hidden field ${path} was removed, and its new sibling ${siblings.map((field) => field.path).join(", ")} is not hidden.`;
    return { ...createChange(name, "hiddenFieldReplaced", summary, [summary]), hideEntry };
  });
}
