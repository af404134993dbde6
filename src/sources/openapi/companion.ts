import path from "node:path";
import { fileURLToPath } from "node:url";
import { InputError, OptionError } from "../../errors/input-error.js";
import { isAbsoluteUrl } from "../../http/urls.js";
import { DocumentSet } from "./document-set.js";
import { SpecNode } from "./node.js";
import { parseDocument } from "./parse-document.js";
import { openSpec } from "./reader.js";

const COMPANION_FORMATS = {
  overlay: { title: "an OpenAPI Overlay", versionPattern: /^1(\.[0-2](\.\d+)?)?$/, listKey: "actions" },
  arazzo: { title: "an Arazzo document", versionPattern: /^1(\.[01](\.\d+)?)?$/, listKey: "workflows" },
};

/** Reads an OpenAPI Overlay or Arazzo document, and validates its version. */
export async function readCompanionDocument(file: string, format: keyof typeof COMPANION_FORMATS): Promise<SpecNode> {
  const { title, versionPattern, listKey } = COMPANION_FORMATS[format];
  if (isAbsoluteUrl(file))
    throw new OptionError(
      format === "overlay" ? "overlays" : format,
      `requires a local file, not a URL. Download the document first.`,
    );
  const { url, bytes } = await openSpec({ spec: file });
  const { value, duplicateKeys: [duplicateKey] = [] } = parseDocument(bytes, file);
  // A duplicate key is an error here, since the overwritten value may restrict access.
  if (duplicateKey)
    throw new InputError("invalid_input", `${file}:${duplicateKey.line}: duplicate key. Remove one of the entries.`);
  const root = SpecNode.createRoot(new DocumentSet({ url, bytes, file: path.basename(fileURLToPath(url)), value }));
  const version = root.getString(format);
  if (version === undefined)
    throw new InputError("invalid_input", `${file}: not ${title}: missing top-level "${format}" version field.`);
  if (!versionPattern.test(version))
    throw new InputError("invalid_input", `${file}: unsupported ${format} version ${version}.`);
  if (root.get(listKey).getItems().length === 0)
    throw new InputError("invalid_input", `${file}: "${listKey}" must be a non-empty array.`);
  return root;
}
