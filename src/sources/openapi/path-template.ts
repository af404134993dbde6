/** A placeholder with a router's constraint or doubled braces: `{id:[0-9]{4}}`, `{{id}}`. */
const DECORATED_PLACEHOLDER_PATTERN = /\{\{([\w.-]+)\}\}|\{([\w.-]+):(?:[^{}]|\{[\d,]+\})+\}/g;
/** A router's placeholder at the start of a segment: `:id`, `<id>`, `<int:id>`, `[id]`, `$id`. */
const ROUTER_PLACEHOLDER_PATTERN =
  /(?<=\/)(?::([A-Za-z_][\w-]*)|<(?:\w+:)?([\w-]+)>|\[([\w-]+)\]|\$(\w+))(?=[/.?#]|$)/g;

/** Rewrites the placeholder syntaxes of web frameworks to OpenAPI's `{name}`. `declaredNames` are the path parameters. */
export function normalizePathTemplate(path: string, method: string, declaredNames: string[]): string {
  const isDeclared = (name: string): boolean =>
    declaredNames.some((declaredName) => isSameParameterName(name, declaredName));
  return path
    .replace(DECORATED_PLACEHOLDER_PATTERN, (text, doubleBraceName?: string, constrainedName?: string) =>
      declaredNames.includes(text.slice(1, -1)) ? text : `{${doubleBraceName ?? constrainedName}}`,
    )
    .replace(
      ROUTER_PLACEHOLDER_PATTERN,
      (text, colonName?: string, angleBracketName?: string, squareBracketName?: string, dollarName?: string) => {
        const name = (colonName ?? angleBracketName ?? squareBracketName ?? dollarName) as string;
        // `/$metadata` (OData) and `POST /:batchGet` (a custom method) are literal segments.
        const isCustomMethod = method === "POST" && path.endsWith(text) && !/id$/i.test(name);
        const isUnambiguous = angleBracketName !== undefined || (colonName !== undefined && !isCustomMethod);
        return isUnambiguous || isDeclared(name) ? `{${name}}` : text;
      },
    );
}

/** Ignores letter case, word separators and RFC 6570 operators. */
export function isSameParameterName(placeholder: string, name: string): boolean {
  const normalizeName = (text: string): string => text.replace(/^[+.]|[+*]$|[_-]/g, "").toLowerCase();
  return normalizeName(placeholder) === normalizeName(name);
}
