import { isObject } from "../../json/values.js";

const CONVERSION_HINT = "Convert it to OpenAPI first.";

const MESSAGES_BY_PREFIX: [RegExp, string][] = [
  [/^#%RAML/, `the file is RAML. ${CONVERSION_HINT}`],
  [/^version https:\/\/git-lfs/, "the file is a Git LFS pointer. Fetch its content with: git lfs pull"],
  [/^<(\?xml|(wsdl:)?definitions|application)/, `the file is XML. ${CONVERSION_HINT}`],
];

const MESSAGES_BY_KEY: Record<string, string> = {
  asyncapi: "the file is an AsyncAPI document.",
  arazzo: "the file is an Arazzo document. Add it to arazzo in mcpgen.yaml.",
  overlay: "the file is an OpenAPI Overlay. Add it to overlays in mcpgen.yaml.",
  sources: "the file appears to be mcpgen.yaml. Pass the project directory instead.",
  swaggerVersion: `the file is Swagger 1.x. ${CONVERSION_HINT}`,
  item: `the file is a Postman collection. ${CONVERSION_HINT}`,
  collection: `the file is a Postman collection. ${CONVERSION_HINT}`,
  requests: `the file is a Postman collection. ${CONVERSION_HINT}`,
  __export_format: `the file is an Insomnia export. ${CONVERSION_HINT}`,
  discoveryVersion: `the file is a Google Discovery document. ${CONVERSION_HINT}`,
};

/** Matches the spec URL in a Swagger UI or Redoc page, without the query string, which may contain an API key. */
const SPEC_URL_PATTERN = /(?:spec-url=|data-url=|\burl"?: ?|Redoc\.init\()\s{0,80}["']([\w./:%~-]{1,200})[?"']/;

/** Returns an error message if the start of `text` identifies a format other than JSON or YAML. */
export function detectUnsupportedText(text: string): string | undefined {
  const prefix = text.trimStart().slice(0, 1000);
  if (!/^<[!?a-z]/i.test(prefix) || !/<(!doctype html|html|head|body|div|script|meta|!--)/i.test(prefix))
    return MESSAGES_BY_PREFIX.find(([pattern]) => pattern.test(prefix))?.[1];
  const viewerName = /swagger[- ]?ui/i.test(text) ? "Swagger UI" : /redoc/i.test(text) ? "Redoc" : undefined;
  if (!viewerName) return "expected JSON or YAML, got an HTML page. Pass the page's raw or download URL.";
  const specUrl = SPEC_URL_PATTERN.exec(text)?.[1] ?? "see the link near the page title";
  return `expected JSON or YAML, got a ${viewerName} HTML page. Pass the spec URL: ${specUrl}`;
}

/** Returns an error message if a top-level key of `value` identifies a format other than OpenAPI. */
export function detectUnsupportedDocument(value: unknown): string | undefined {
  return Object.entries(MESSAGES_BY_KEY).find(([key]) => isObject(value) && key in value)?.[1];
}
