import { OTHER_LINK_RELATION_PATTERN } from "../../../language/paging-names.js";

const QUOTED_STRING_PATTERN = String.raw`"(?:[^"\\]|\\.)*"?`;
const LINK_PATTERN = new RegExp(`<([^<>]*)>((?:${QUOTED_STRING_PATTERN}|[^"<])*)`, "g");
const PARAMETER_PATTERN = new RegExp(String.raw`(?<![\w*-])([\w*-]+)\s*=\s*(${QUOTED_STRING_PATTERN}|[^\s;,]*)`, "g");

/** Returns the `next` URL of a Link header (RFC 8288), or null (last page) if it has only other paging links. */
export function parseNextLink(header: string | string[] | undefined): string | null | undefined {
  if (!header) return undefined;
  const links = [...String(header).matchAll(LINK_PATTERN)].map(([, target, parameters = ""]) => {
    const relParameter = [...parameters.matchAll(PARAMETER_PATTERN)].find(([, name]) => name?.toLowerCase() === "rel");
    return { target, relations: (relParameter?.[2] ?? "").toLowerCase().split(/[\s"',]+/) };
  });
  const findLink = (relationPattern: RegExp) =>
    links.find(({ relations }) => relations.some((name) => relationPattern.test(name)));
  return findLink(/^next([-_]?page)?$/)?.target ?? (findLink(OTHER_LINK_RELATION_PATTERN) && null);
}
