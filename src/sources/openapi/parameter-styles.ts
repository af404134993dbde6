import { omitUndefined } from "../../json/values.js";
import type { Encoding, HttpParameter, ParameterStyle } from "../../model/request-format.js";
import type { SpecNode } from "./node.js";

const STYLES_BY_LOCATION: Record<HttpParameter["in"], ParameterStyle[]> = {
  path: ["simple", "label", "matrix"],
  query: ["form", "spaceDelimited", "pipeDelimited", "deepObject"],
  querystring: [],
  header: ["simple"],
  cookie: ["form", "cookie"],
};

const STYLES_BY_COLLECTION_FORMAT: Record<string, ParameterStyle> = {
  ssv: "spaceDelimited",
  tsv: "tabDelimited",
  pipes: "pipeDelimited",
};

export function isParameterLocation(location: string): location is HttpParameter["in"] {
  return Object.hasOwn(STYLES_BY_LOCATION, location);
}

/** Reads the serialization of a parameter or form field, omitting the defaults for `location`. */
export function readEncoding(node: SpecNode, location: HttpParameter["in"]): Encoding {
  const [defaultStyle] = STYLES_BY_LOCATION[location];
  if (node.getString("type") === "array" && !node.get("schema").exists) {
    const format = node.getString("collectionFormat") ?? "csv";
    if (format === "multi") return {};
    return omitUndefined({
      style: STYLES_BY_COLLECTION_FORMAT[format],
      explode: defaultStyle === "form" ? false : undefined,
    });
  }
  const style = STYLES_BY_LOCATION[location].find((candidate) => candidate === node.getString("style")) ?? defaultStyle;
  const shouldExplode = node.getBoolean("explode");
  return omitUndefined({
    style: style === defaultStyle ? undefined : style,
    explode: shouldExplode === (style === "form" || style === "cookie") ? undefined : shouldExplode,
    allowReserved:
      (node.getBoolean("allowReserved") && (location !== "path" || canUseReservedInPath(node))) || undefined,
  });
}

/**
 * `allowReserved` applies to paths since OpenAPI 3.2. It is ignored if a value could then match a route such as
 * `/jobs/{id}:cancel`.
 */
function canUseReservedInPath(node: SpecNode): boolean {
  const paths = node.getRoot().get("paths");
  return node.isVersionAtLeast("3.2") && !Object.keys(paths.value ?? {}).some((path) => /\}[:@!$'()*+,]/.test(path));
}
