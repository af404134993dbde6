import path from "node:path";
import {
  ProtocolError,
  ProtocolErrorCode,
  type ReadResourceResult,
  type Resource,
  ResourceNotFoundError,
  type ResourceTemplateType,
  UriTemplate,
} from "@modelcontextprotocol/server";
import { mapValues } from "../json/values.js";
import type { ResourceTemplate } from "../model/plan.js";
import type { Caller } from "./caller.js";
import { readConfinedFile } from "./confined-files.js";
import { listDocumentFiles, MARKDOWN_FILE_PATTERN } from "./document-files.js";
import { truncateText } from "./results/truncate.js";
import type { CallRequest, Service } from "./service.js";

const DOCUMENT_URI_PREFIX = "docs:///";
const MAX_DOCUMENT_BYTES = 16 * 1024 * 1024;

export function listResourceTemplates(service: Service, caller?: Caller): ResourceTemplateType[] {
  return getPermittedResources(service, caller)
    .filter(({ uriTemplate }) => UriTemplate.isTemplate(uriTemplate))
    .map(({ name, uriTemplate, description }) => ({ name, uriTemplate, description, mimeType: "application/json" }));
}

export async function listResources(service: Service, caller?: Caller): Promise<Resource[]> {
  const staticResources = getPermittedResources(service, caller)
    .filter(({ uriTemplate }) => !UriTemplate.isTemplate(uriTemplate))
    .map(({ name, uriTemplate: uri, description }) => ({ name, uri, description, mimeType: "application/json" }));
  const documents = (await listDocumentFiles(getDocumentDirectory(service, caller), [])).map((pathSegments) => ({
    name: pathSegments.join("/"),
    uri: DOCUMENT_URI_PREFIX + pathSegments.map(encodeURIComponent).join("/"),
    mimeType: "text/markdown",
  }));
  return [...staticResources, ...documents];
}

export async function readResource(service: Service, uri: string, request: CallRequest): Promise<ReadResourceResult> {
  const { caller } = request;
  if (uri.startsWith(DOCUMENT_URI_PREFIX))
    return { contents: [{ uri, mimeType: "text/markdown", text: await readDocument(service, uri, caller) }] };
  for (const { uriTemplate, tool } of getPermittedResources(service, caller)) {
    const variables = new UriTemplate(uriTemplate).match(uri);
    if (!variables) continue;
    const args = mapValues(variables, (value) => decodeUriSegment(String(value), uri));
    const { isError, structuredContent } = await service.callTool(tool, args, request);
    const text = JSON.stringify(structuredContent);
    if (structuredContent.status === 404) throw new ResourceNotFoundError(uri);
    if (isError) throw new ProtocolError(ProtocolErrorCode.InternalError, text);
    return { contents: [{ uri, mimeType: "application/json", text }] };
  }
  throw new ResourceNotFoundError(uri);
}

function getPermittedResources(service: Service, caller?: Caller): ResourceTemplate[] {
  const registry = service.directoryOf(caller);
  return (service.definition.resources ?? []).filter(({ tool }) => registry.isPermitted(tool));
}

function getDocumentDirectory(service: Service, caller?: Caller): string | undefined {
  const { definition, settings } = service;
  if (!service.directoryOf(caller).isGranted((role) => role.documents)) return undefined;
  return definition.documents && path.resolve(settings.projectDirectory ?? "", definition.documents);
}

async function readDocument(service: Service, uri: string, caller?: Caller): Promise<string> {
  const [baseUri = "", offset = "0"] = uri.split("?from=");
  const file = decodeUriSegment(baseUri.slice(DOCUMENT_URI_PREFIX.length), uri);
  const directory = getDocumentDirectory(service, caller);
  const bytes =
    directory && MARKDOWN_FILE_PATTERN.test(file)
      ? await readConfinedFile(directory, file, MAX_DOCUMENT_BYTES)
      : undefined;
  if (!bytes || !/^\d+$/.test(offset)) throw new ResourceNotFoundError(uri);
  const text = new TextDecoder().decode(bytes).slice(Number(offset));
  const truncatedText = truncateText(text, service.settings.maxResultChars - baseUri.length - 60);
  return truncatedText === text
    ? text
    : `${truncatedText}\n\n[Truncated. Continue at ${baseUri}?from=${Number(offset) + truncatedText.length}]`;
}

function decodeUriSegment(text: string, uri: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    throw new ResourceNotFoundError(uri);
  }
}
