import Handlebars from "handlebars";
import { readPackageFile } from "../installation.js";
import { collapseWhitespace, stringifySafeJson } from "./literal.js";

/** Automatic escaping is disabled. Templates must pass all spec text through the helper for their file format. */
const TEMPLATE_HELPERS = {
  json: stringifySafeJson,
  line: collapseWhitespace,
  markdown: (text: string): string =>
    collapseWhitespace(text).replace(/[\\`*[\]<>|&~]|(?<![\p{L}\d])_|_(?![\p{L}\d])|^[#+=-]/gu, "\\$&"),
};

export function renderTemplate(name: string, context: object): string {
  return renderTemplateFile(`templates/${name}.hbs`, context);
}

/** `file` is relative to the package root. */
export function renderTemplateFile(file: string, context: object): string {
  const template = Handlebars.compile(readPackageFile(file), { noEscape: true, strict: true });
  return template(context, { helpers: TEMPLATE_HELPERS });
}
