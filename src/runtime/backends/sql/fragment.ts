import type { HiddenRelation, QualifiedName } from "./schema.js";

/** A bind parameter. Numeric types are used only for SQLite, whose values are dynamically typed. */
export type Parameter = string | number | bigint | Buffer | null;

/** A SQL fragment: trusted SQL text interleaved with bind parameters. */
export type Fragment = readonly (string | { parameter: Parameter })[];

/** A string is raw SQL. */
export type SqlTerm = Fragment | string;

export interface Statement {
  text: string;
  values?: Parameter[];
  /** The driver stops fetching after this many rows. */
  maxRows?: number;
  /** The tables and columns that SQLite's authorizer denies. Set only for caller-supplied SQL. */
  hiddenObjects?: HiddenRelation[];
  /** Set for a frequent statement that runs outside a transaction, so that its prepared plan can be reused. */
  shouldCachePlan?: boolean;
}

/** Interpolated strings are inserted as raw SQL. Values must be passed through `bindParameter`. */
export function sql(literals: TemplateStringsArray, ...interpolations: SqlTerm[]): Fragment {
  const segments: Fragment[number][] = [literals[0] as string];
  let literalIndex = 1;
  for (const interpolation of interpolations) {
    if (typeof interpolation === "string") segments.push(interpolation);
    else for (const segment of interpolation) segments.push(segment);
    segments.push(literals[literalIndex++] as string);
  }
  return segments;
}

export function bindParameter(parameter: Parameter): Fragment {
  return [{ parameter }];
}

export function getParameters(fragment: Fragment): Parameter[] {
  return fragment.filter((segment) => typeof segment !== "string").map(({ parameter }) => parameter);
}

/** `value` must be a fragment that binds a single value. */
export function isNull(value: Fragment): boolean {
  return getParameters(value).includes(null);
}

export function joinFragments(fragments: readonly SqlTerm[], separator: string): Fragment {
  if (fragments.length === 1) return sql`${fragments[0] as Fragment}`;
  return fragments.flatMap((fragment, index) => sql`${index > 0 ? separator : ""}${fragment}`);
}

export function joinWithOr(conditions: SqlTerm[]): Fragment {
  return conditions.length > 0 ? sql`(${joinFragments(conditions, " OR ")})` : ["1 = 0"];
}

export function compileStatement(fragment: Fragment, formatPlaceholder: (position: number) => string): Statement {
  const values: Parameter[] = [];
  let text = "";
  for (const segment of fragment)
    text += typeof segment === "string" ? segment : formatPlaceholder(values.push(segment.parameter));
  return { text, values };
}

export function quoteQualifiedName({ schema, name }: QualifiedName, quoteIdentifier: (name: string) => string): string {
  return schema === undefined ? quoteIdentifier(name) : `${quoteIdentifier(schema)}.${quoteIdentifier(name)}`;
}

/** Binds a LIKE pattern that matches `text` exactly or as a substring. The escape character is `!`. */
export function bindLikePattern(text: string, isExact: boolean): Fragment {
  const escapedText = text.replace(/[!%_]/g, "!$&");
  return bindParameter(isExact ? escapedText : `%${escapedText}%`);
}
