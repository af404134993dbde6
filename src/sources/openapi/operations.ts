import { LIMITS } from "../../errors/limits.js";
import { deduplicate, isObject, omitUndefined } from "../../json/values.js";
import type { Operation, RouteSegment } from "../../model/catalog.js";
import type { HttpBinding } from "../../model/http.js";
import { catchSpecError, type SpecNode } from "./node.js";
import { collectDeclaredParameters, type DeclaredParameter, isReservedHeader, readParameters } from "./parameters.js";
import { isSameParameterName, normalizePathTemplate } from "./path-template.js";
import { readBodyParameters, readRequestBody } from "./request-body.js";
import { readOutput } from "./responses.js";
import type { SchemaReader } from "./schemas.js";
import type { SecuritySchemeRegistry } from "./security.js";
import { readServerUrl } from "./servers.js";

export interface OperationContext {
  root: SpecNode;
  baseUrl: string;
  schemaReader: SchemaReader;
  security: SecuritySchemeRegistry;
}

/** An operation with its references resolved, before conversion. */
export interface OperationEntry {
  id: string;
  method: string;
  path: string;
  pathItem: SpecNode;
  node: SpecNode;
  /** The unresolved operation node. A summary or description next to a `$ref` overrides that of the target. */
  reference: SpecNode;
  parameters: DeclaredParameter[];
}

const OPERATION_KINDS_BY_METHOD: Record<string, Operation["form"]> = {
  get: "fetch",
  query: "fetch",
  head: "probe",
  options: "probe",
  trace: "probe",
  post: "submit",
  put: "replace",
  patch: "patch",
  delete: "remove",
};

export function findOperations(root: SpecNode): OperationEntry[] {
  const paths = root.get("paths").tryResolve({ skipped: "paths" })?.getMembers() ?? [];
  return paths.flatMap((entry) => {
    const pathItem = entry.key.startsWith("x-") ? undefined : entry.tryResolve({ skipped: entry.key });
    if (!pathItem) return [];
    const methodNodes = deduplicate([pathItem, entry]).flatMap((node) => [
      ...node.getMembers().filter(({ key }) => Object.hasOwn(OPERATION_KINDS_BY_METHOD, key.toLowerCase())),
      ...node.get("additionalOperations").getMembers(),
    ]);
    return [...new Map(methodNodes.map((node) => [node.key.toUpperCase(), node]))].flatMap(([method, reference]) => {
      const readEntry = () => readOperationEntry(method, entry.key, pathItem, reference);
      return catchSpecError(readEntry, { skipped: `${method} ${entry.key}` }) ?? [];
    });
  });
}

function readOperationEntry(method: string, path: string, pathItem: SpecNode, reference: SpecNode): OperationEntry {
  const id = `${method} ${path}`;
  const node = reference.resolve();
  if (!isObject(node.value)) throw node.createError(`Invalid operation ${id}: expected an object.`);
  if (!/^[A-Z-]+$/.test(method) || method === "CONNECT") throw node.createError(`Unsupported HTTP method ${method}.`);
  if (path.split("/").length > LIMITS.pathSegments + 1)
    throw node.createError(`The path exceeds the limit of ${LIMITS.pathSegments} segments.`);
  if (method === "TRACE") throw node.createError("TRACE is unsupported, since it echoes the request's credentials.");
  const parameters = collectDeclaredParameters(pathItem, node);
  const pathNames = parameters.filter(({ location }) => location === "path").map(({ name }) => name);
  return { id, method, path: normalizePathTemplate(path, method, pathNames), pathItem, node, reference, parameters };
}

export function readOperation(entry: OperationEntry, context: OperationContext): Operation<HttpBinding> {
  const { id, method, node, pathItem } = entry;
  const { root, schemaReader, security } = context;
  // A fragment only distinguishes operations that share a path, and is not sent.
  const path = entry.path.replace(/#.*/, "").replace(/^\/?/, "/");
  const placeholders = [...new Set([...path.matchAll(/\{([^{}]+)\}/g)].map((match) => match[1] as string))];
  const isInBody = ({ location }: DeclaredParameter) => location === "body" || location === "formdata";
  const isInPath = ({ location, name }: DeclaredParameter): boolean =>
    location === "path" || (location === "query" && placeholders.includes(name) && path.includes(`={${name}}`));
  const isExcluded = (parameter: DeclaredParameter): boolean =>
    isReservedHeader(parameter) || security.isCredentialParameter(parameter.location, parameter.name);
  const otherParameters = entry.parameters.filter(
    (parameter) => !isInBody(parameter) && !isInPath(parameter) && !isExcluded(parameter),
  );
  const { inputs, parameters } = readParameters(
    [...resolvePathParameters(entry, placeholders), ...otherParameters],
    schemaReader,
  );

  const getMediaTypes = (key: string) => (node.get(key).exists ? node : root).getStrings(key);
  const requestBody = node.get("requestBody").exists
    ? readRequestBody(node.get("requestBody"), schemaReader)
    : readBodyParameters(entry.parameters.filter(isInBody), getMediaTypes("consumes"), schemaReader);
  // An invalid response is only a warning, since the operation can be called without an output schema.
  const producedMediaTypes = getMediaTypes("produces");
  const response = catchSpecError(() => readOutput(node.get("responses"), producedMediaTypes, schemaReader), {});
  const serverUrl = readServerUrl(node, root.document.url) ?? readServerUrl(pathItem, root.document.url);

  return omitUndefined({
    id,
    label: node.getString("operationId"),
    summary: entry.reference.getString("summary") ?? node.getString("summary"),
    description: entry.reference.getString("description") ?? node.getString("description"),
    groups: node.getStrings("tags"),
    deprecated: node.getBoolean("deprecated") || undefined,
    form: OPERATION_KINDS_BY_METHOD[method.toLowerCase()] ?? "submit",
    route: parseRoute(entry.path),
    inputs: requestBody ? [...inputs, requestBody.input] : inputs,
    output: response?.output ?? { kind: "unknown" },
    target: serverUrl === context.baseUrl ? undefined : serverUrl,
    binding: omitUndefined({
      kind: "openapi",
      method,
      path,
      server: serverUrl === context.baseUrl ? undefined : serverUrl,
      parameters: inputs.length > 0 ? parameters : undefined,
      body: requestBody?.body,
      accept: response?.accept === "application/json" ? undefined : response?.accept,
      security: readSecurity(entry, context),
      scopes: security.readScopes((node.get("security").exists ? node : root).get("security")),
    }),
    location: node.location,
  });
}

/** Returns undefined if the operation inherits the spec's global security requirements. */
function readSecurity(
  { node, parameters }: OperationEntry,
  { root, security }: OperationContext,
): string[][] | undefined {
  const operationRequirements = security.readRequirements(node.get("security"));
  return (
    security.addParameterKeys(parameters, operationRequirements ?? security.readRequirements(root.get("security"))) ??
    operationRequirements
  );
}

/** Returns one parameter per placeholder in path order, even if the spec does not declare it. */
function resolvePathParameters(entry: OperationEntry, placeholders: string[]): DeclaredParameter[] {
  const declaredPathParameters = entry.parameters.filter(({ location }) => location === "path");
  for (const { name, node } of declaredPathParameters) {
    if (!placeholders.some((placeholder) => isSameParameterName(placeholder, name)))
      node.reportDiagnostic(`The path parameter "${name}" does not occur in ${entry.path} and is ignored.`);
  }
  return placeholders.map((name) => {
    const matchedParameter =
      declaredPathParameters.find((parameter) => parameter.name === name) ??
      declaredPathParameters.find((parameter) => isSameParameterName(name, parameter.name)) ??
      entry.parameters.find((parameter) => isSameParameterName(name, parameter.name));
    if (!matchedParameter)
      entry.node.reportDiagnostic(`The path parameter {${name}} is undeclared and is treated as a string.`);
    return { node: entry.node.get("undeclared"), ...matchedParameter, name, location: "path" };
  });
}

function parseRoute(path: string): RouteSegment[] {
  const [, route = "", suffix = ""] = /^([^?#]*)(.*)$/s.exec(path) ?? [];
  const segments = route
    .split(/\/|(\{[^{}]+\})/)
    .filter((segment) => segment !== undefined && segment !== "")
    .map((segment): RouteSegment => (/^\{.*\}$/.test(segment) ? { input: segment.slice(1, -1) } : { text: segment }));
  // A constant value distinguishes operations that share a path, as in `?action=Mail.send`.
  const selector = /^[?#][^=&]+=(?:[^&{}]*\.)?([A-Za-z][\w-]*)(&|$)/.exec(suffix)?.[1];
  return selector && !/^(true|false|json|xml)$/i.test(selector) ? [...segments, { text: `:${selector}` }] : segments;
}
