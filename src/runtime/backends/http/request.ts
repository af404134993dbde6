import { getOwnProperty } from "../../../json/values.js";
import type { HttpBinding } from "../../../model/http.js";
import type { Encoding, HttpParameter } from "../../../model/request-format.js";
import type { OperationCall, OperationInputs } from "../../backend.js";
import type { HttpRequest } from "../../definition.js";
import { ToolError } from "../../errors.js";
import { encodeBody } from "./body.js";
import { inlineFiles } from "./files.js";
import { assertDistinctNames, encodeForm } from "./form.js";
import { isValidHeaderValue } from "./headers.js";
import {
  escapeComponent,
  escapeReservedSegment,
  formatMediaValue,
  joinPairs,
  type NameValuePair,
  serializePairs,
  serializeQueryPairs,
  serializeSegment,
  skipEscaping,
} from "./parameter-styles.js";

export function getHttpBinding({ binding }: OperationCall["operation"]): HttpBinding {
  return binding as HttpBinding;
}

/** Builds the request for `call`, without credentials. */
export async function buildRequest(
  call: OperationCall,
  baseUrl: string,
  uploadDirectory?: string,
): Promise<HttpRequest> {
  const http = getHttpBinding(call.operation);
  const [rootUrl, baseQuery] = baseUrl.split("?");
  const [path = "", fixedQuery] = http.path.split("?");
  const headers: Record<string, string> = { accept: http.accept ?? "application/json" };
  const queries = [baseQuery, fixedQuery && expandTemplate(fixedQuery, http, call.inputs)];
  const fixedPairs = queries.flatMap((query) => query?.split("&") ?? []);
  const cookies: NameValuePair[] = [];
  const queryInputs: [string, NameValuePair[]][] = [];

  for (const [key, parameter] of Object.entries(http.parameters ?? {})) {
    const inputValue = getOwnProperty(call.inputs, key);
    const value = typeof inputValue === "object" ? await inlineFiles(inputValue, uploadDirectory) : inputValue;
    const name = parameter.name ?? key;
    if (value === undefined || value === null || parameter.in === "path") continue;
    if (parameter.in === "header")
      headers[name.toLowerCase()] = validateHeaderValue(key, serializeSegment(name, value, parameter, skipEscaping));
    else if (parameter.in === "cookie") cookies.push(...serializeCookiePairs(name, value, parameter));
    else if (parameter.in === "querystring") queries.push(serializeQueryString(value, parameter));
    else if (getOwnProperty(call.continuation, name) === undefined) {
      const pairs = serializeQueryPairs(name, value, parameter);
      queryInputs.push([key, pairs]);
      queries.push(joinPairs(excludeFixedPairs(key, pairs, fixedPairs)));
    }
  }
  assertDistinctNames(queryInputs);
  if (call.continuation) queries.push(encodeForm(call.continuation));
  if (cookies.length > 0) headers.cookie = joinPairs(cookies, "; ");

  const query = queries.filter(Boolean).join("&");
  const url = new URL(`${rootUrl}${expandPath(path, http, call.inputs)}${query && `?${query}`}`);
  if (!http.body || call.inputs.body === undefined) return { method: http.method, url, headers };
  const { content, mediaType } = await encodeBody(call.inputs.body, http.body, uploadDirectory);
  return { method: http.method, url, headers: { ...headers, "content-type": mediaType }, body: content };
}

/** A fixed query such as `/api?action=list` selects the operation, so `pairs` must not override `fixedPairs`. */
function excludeFixedPairs(key: string, pairs: NameValuePair[], fixedPairs: string[]): NameValuePair[] {
  const newPairs = pairs.filter((pair) => !fixedPairs.includes(pair.join("=")));
  const [name] = newPairs.find(([name]) => fixedPairs.some((pair) => pair.startsWith(`${name}=`))) ?? [];
  if (name !== undefined)
    throw new ToolError(`${key} cannot override ${name}, which is a fixed query parameter of the URL.`);
  return newPairs;
}

function expandTemplate(template: string, http: HttpBinding, inputs: OperationInputs): string {
  return template.replace(/\{([^{}]+)\}/g, (_, name: string) => {
    const key = getOwnProperty(http.parameters, `path_${name}`)?.name === name ? `path_${name}` : name;
    const parameter: Encoding = getOwnProperty(http.parameters, key) ?? {};
    // `{+name}` (RFC 6570) allows the value to span path segments.
    const escapeSegment = parameter.allowReserved ? escapeReservedSegment : escapeComponent;
    const escapeText = name.startsWith("+")
      ? (text: string) => text.split("/").map(escapeSegment).join("/")
      : escapeSegment;
    const text = serializeSegment(name, getOwnProperty(inputs, key) ?? "", parameter, escapeText);
    if (text === "") throw new ToolError(`The URL parameter ${name} must not be empty.`);
    return text;
  });
}

function expandPath(template: string, http: HttpBinding, inputs: OperationInputs): string {
  if (!template.includes("{")) return template;
  const path = expandTemplate(template, http, inputs);
  // Also split on encoded separators, because some servers and proxies decode a path before resolving it.
  if (path.split(/\/|%2F|%5C/).some((segment) => /^\.\.?(%3B|$)/.test(segment))) {
    throw new ToolError('A path parameter must not contain a "." or ".." segment, which would change the request URL.');
  }
  return path;
}

function validateHeaderValue(key: string, text: string): string {
  if (isValidHeaderValue(text)) return text;
  throw new ToolError(`${key} is sent as a header, so it must not contain line breaks or characters outside Latin-1.`);
}

/** The `cookie` style disables percent-encoding, so only characters that would terminate the cookie are escaped. */
function serializeCookiePairs(name: string, value: unknown, parameter: HttpParameter): NameValuePair[] {
  const escapeCookieValue = (text: string): string => text.replace(/[^!-:<-~]/gu, escapeComponent);
  return serializePairs(name, value, parameter, parameter.style === "cookie" ? escapeCookieValue : escapeComponent);
}

function serializeQueryString(value: unknown, { mediaType = "", encodings }: HttpParameter): string {
  if (!/urlencoded/i.test(mediaType)) return escapeComponent(formatMediaValue(value, mediaType));
  // A string `value` is already form-encoded.
  return typeof value === "string" ? String(new URLSearchParams(value)) : encodeForm(value, encodings);
}
