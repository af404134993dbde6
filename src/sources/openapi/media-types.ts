import { isJsonMediaType, isTextMediaType } from "../../http/media-types.js";
import type { HttpBody } from "../../model/request-format.js";
import type { Schema } from "../../model/schema.js";

export const FORM_MEDIA_TYPE = "application/x-www-form-urlencoded";
export const MULTIPART_MEDIA_TYPE = "multipart/form-data";

/** One of the media types in which an operation accepts its body. */
export interface BodyOption extends HttpBody {
  schema: Schema;
  /** Whether `schema` is partly inferred. Such an option is selected only as a last resort. */
  isInferred?: boolean;
  hasFiles?: boolean;
}

const FORMAT_PREFERENCE: HttpBody["format"][] = ["json", "form", "multipart", "sequence", "text", "binary"];
const SEQUENTIAL_TYPE_PATTERN = /^application\/(x-)?(ndjson|jsonl|json-?lines)$|[/+]json-seq$|^text\/event-stream$/;
/** The generic subtype of each top-level type, used unless the caller specifies `media_type`. */
const GENERIC_MEDIA_TYPES = ["application/octet-stream", "message/rfc822"];

/** Returns `mediaType` in lowercase, without parameters. */
export function getBaseMediaType(mediaType: string): string {
  return mediaType.replace(/;.*/s, "").trim().toLowerCase();
}

export function isJsonPatch(mediaType: string): boolean {
  return getBaseMediaType(mediaType) === "application/json-patch+json";
}

/** Returns the serialization format for `mediaType` and the expanded `schema`, or undefined if unsupported. */
export function getBodyFormat(mediaType: string, schema: Schema): HttpBody["format"] | undefined {
  const type = getBaseMediaType(mediaType);
  if (/[^ -~]/.test(mediaType)) return undefined;
  if (isJsonMediaType(type)) return schema.format === "binary" ? "binary" : "json";
  if (type === FORM_MEDIA_TYPE) return schema.type === "string" || schema.type === "array" ? "text" : "form";
  if (type.startsWith("multipart/")) return type === MULTIPART_MEDIA_TYPE ? "multipart" : undefined;
  if (schema.format === "binary") return "binary";
  if (SEQUENTIAL_TYPE_PATTERN.test(type) && schema.type === "array") return "sequence";
  if (/^(\*|application)\/\*/.test(type) && (schema.type || schema.anyOf)) return "json";
  return isTextMediaType(type) ? "text" : "binary";
}

/** Selects the option that can represent the most input values. Declaration order only breaks ties. */
export function selectBodyOption(declaredOptions: BodyOption[]): BodyOption | undefined {
  const options = declaredOptions.map((option) =>
    isFileVariant(option, declaredOptions) ? { ...option, format: "binary" as const } : option,
  );
  const sortedOptions = options.toSorted((a, b) => rankOption(a) - rankOption(b));
  const [preferredOption] = sortedOptions;
  if (preferredOption?.format !== "binary") return preferredOption;
  // The runtime selects one of these media types for the uploaded file when it builds the request.
  const mediaTypes = sortedOptions.filter(({ format }) => format === "binary").map(({ mediaType }) => mediaType);
  return { ...preferredOption, mediaType: mediaTypes.join(", ") };
}

/** Whether a text type is an alternative file format, such as `image/svg+xml` declared together with `image/png`. */
function isFileVariant({ format, mediaType }: BodyOption, declaredOptions: BodyOption[]): boolean {
  const topLevelPrefix = getBaseMediaType(mediaType).replace(/\/.*/, "/");
  if (format !== "text" || /^(application|text)\/$/.test(topLevelPrefix)) return false;
  return declaredOptions.some(
    (option) => option.format === "binary" && getBaseMediaType(option.mediaType).startsWith(topLevelPrefix),
  );
}

function rankOption({ format, mediaType, isInferred, hasFiles }: BodyOption): number {
  if (isInferred) return FORMAT_PREFERENCE.length;
  // Only multipart encoding supports file fields.
  if (format === "multipart" && hasFiles) return -1;
  const type = getBaseMediaType(mediaType);
  const rank = FORMAT_PREFERENCE.indexOf(format);
  if (type === "application/json" || GENERIC_MEDIA_TYPES.includes(type)) return rank;
  // Specs often use one schema for all patch formats. An object schema fits a merge patch, not a JSON Patch array.
  if (type === "application/merge-patch+json") return rank + 0.25;
  return rank + (isJsonPatch(type) ? 0.75 : 0.5);
}
