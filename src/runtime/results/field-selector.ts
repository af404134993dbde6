import { isEmpty, isJsonObject, type Json, type JsonObject } from "../../json/values.js";
import { ToolError } from "../errors.js";

const SLICE_PATTERN = /^\[(\d*)(:?)(\d*)\]\.?/;

const MAX_PATHS = 200;
const MAX_PATH_CHARS = 500;

interface PathSelector {
  path: string;
  /** The part of `path` below the current value. */
  suffix: string;
}

/** Selection time is quadratic in path count and path length, and it blocks the event loop. */
export function validateFieldPaths(argumentName: string, paths: unknown): void {
  if (Array.isArray(paths) && (paths.length > MAX_PATHS || paths.some((path) => path.length > MAX_PATH_CHARS)))
    throw new ToolError(
      `${argumentName} exceeds the limit of ${MAX_PATHS} paths or ${MAX_PATH_CHARS} characters per path.`,
    );
}

/** Selects paths such as `title`, `user.login`, `lines[50:]` and `text[0:2000]` from JSON values. */
export class FieldSelector {
  /** The start index of each slice, keyed by its path without array indexes. */
  readonly offsets = new Map<string, number>();
  private readonly matchedPaths = new Set<string>();

  constructor(
    private readonly paths: readonly string[],
    private readonly shouldKeepEmpty = true,
  ) {}

  get unmatchedPaths(): string[] {
    return this.paths.filter((path) => !this.matchedPaths.has(path));
  }

  selectFields(value: Json): Json {
    const selectors = this.paths.map((path) => ({ path, suffix: path }));
    return this.selectPaths(value, selectors, "") ?? {};
  }

  private selectPaths(value: Json, selectors: PathSelector[], currentPath: string): Json | undefined {
    if (selectors.some(({ suffix }) => suffix === "" || suffix === "*")) {
      for (const { path } of selectors) this.matchedPaths.add(path);
      return value;
    }
    const sliceMatch = selectors.map(({ suffix }) => SLICE_PATTERN.exec(suffix)).find(Boolean);
    if (sliceMatch && (typeof value === "string" || Array.isArray(value))) {
      const [, startText, colon, endText] = sliceMatch;
      const start = Number(startText);
      const end = endText ? Number(endText) : colon || !startText ? undefined : start + 1;
      this.offsets.set(currentPath, start);
      const children = selectors.map(({ path, suffix }) => ({ path, suffix: suffix.replace(SLICE_PATTERN, "") }));
      return this.selectPaths(value.slice(start, end), children, currentPath);
    }
    if (Array.isArray(value)) return value.map((item) => this.selectPaths(item, selectors, currentPath) ?? null);
    if (!isJsonObject(value)) return value === null ? null : undefined;

    const members: [string, Json][] = [];
    for (const [key, group] of Map.groupBy(selectors, ({ suffix }) => findLeadingKey(value, suffix))) {
      if (key === undefined) continue;
      const children = group.map(({ path, suffix }) => ({ path, suffix: suffix.slice(key.length).replace(/^\./, "") }));
      const member = this.selectPaths(value[key] as Json, children, currentPath ? `${currentPath}.${key}` : key);
      if (member !== undefined && (this.shouldKeepEmpty || !isEmpty(member))) members.push([key, member]);
    }
    return Object.fromEntries(members);
  }
}

/** A key can contain dots, so each prefix of `path` that ends at a separator is tried. */
function findLeadingKey(object: JsonObject, path: string): string | undefined {
  if (Object.hasOwn(object, path)) return path;
  for (const { index } of path.matchAll(/[.[]/g))
    if (Object.hasOwn(object, path.slice(0, index))) return path.slice(0, index);
  return undefined;
}
