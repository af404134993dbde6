import { jsonpath } from "json-p3";
import type { Json } from "../../json/values.js";

/** True if the RFC 9535 `query` selects any node. Only projects with a JSONPath criterion contain this module. */
export function matchesJsonPath(query: string, value: Json): boolean {
  return jsonpath.match(query, value) !== undefined;
}
