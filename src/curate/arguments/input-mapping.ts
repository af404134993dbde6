import { isEmpty, omitUndefined } from "../../json/values.js";
import {
  CREATE_OR_ADD_PATTERN,
  UPDATE_FAMILY_VERB_PATTERN,
  UPDATE_OR_SET_PATTERN,
} from "../../language/action-verbs.js";
import { CONDITIONAL_ENCODING_TEXT_PATTERN } from "../../language/documentation-text.js";
import { WRAPPER_NAME_PATTERN } from "../../language/input-names.js";
import type { Input } from "../../model/catalog.js";
import type { Definitions, Schema } from "../../model/schema.js";
import type { Binding } from "../../model/tool.js";
import { getInputUsage } from "../../plan/input-usage.js";
import { getRequestFormat } from "../../plan/operations.js";
import { describeVariantField } from "../../schema/variant-fields.js";
import { getObjectSchema, getPrimaryVariant, getSchemaVariants, listWritableFields } from "../../schema/variants.js";
import { romanizeName } from "../../text/romanize.js";
import type { Action } from "../analysis/action.js";
import { type Argument, findUnusedName, hasArgument, type InputMapping } from "./argument.js";

export const CONDITIONALLY_REQUIRED_NOTE = "Required if any field is given.";

type Role = Argument["role"];

const PORTABLE_NAME_PATTERN = /^[A-Za-z_]\w{0,63}$/;
const MAX_BODY_VARIANTS = 4;
const OPERATOR_NAMES: Record<string, string> = {
  "<=": "lte",
  ">=": "gte",
  "<": "lt",
  ">": "gt",
  "!=": "ne",
  "!": "not",
};

/** Maps the inputs of `action` to arguments and one step. Parameters keep their names; an object body is flattened. */
export function mapActionInputs(action: Action, definitions: Definitions): InputMapping & { wrapperNames: string[] } {
  const { operation, paging } = action;
  const args: Argument[] = [];
  const wrapperNames: string[] = [];
  const isJsonBody = operation.binding.body?.format === "json" && /^(submit|replace|patch)$/.test(operation.form);
  const collisionPrefix = UPDATE_FAMILY_VERB_PATTERN.test(action.verb) ? "new" : "body";
  const request = getRequestFormat(operation.binding);
  const pagingPaths = [paging, paging?.alternative].flatMap((style) => [
    style?.position?.join("\n"),
    style?.size?.join("\n"),
  ]);

  function addArgument(names: string[], path: string[], schema: Schema, isRequired: boolean, role: Role): Binding {
    const name = findUnusedName({ args }, ...names.map(convertToPortableName));
    const variants = getSchemaVariants(schema, definitions);
    const enumValues = (variants.length === 1 && getPrimaryVariant(schema, definitions).enum) || [];
    const isPaging = pagingPaths.includes(path.join("\n"));
    const [firstEnumValue] = enumValues;
    // A required parameter with a single allowed value is sent by default.
    const isFixed = isRequired && role === "option" && enumValues.length === 1 && firstEnumValue !== undefined;
    const usage = getInputUsage({ binding: operation.binding, lenientInputs: action.lenientInputs }, path);
    // Many APIs update with POST.
    if (request && role === "field" && UPDATE_OR_SET_PATTERN.test(action.verb)) usage.isUpdate = true;
    const inputPath = path.join(".");
    const isEnforced = isRequired && !isPaging && !isFixed;
    args.push({ name, schema, usage, inputPath, required: isEnforced, role: isPaging ? "paging" : role });
    return isFixed ? { first: [name, { value: firstEnumValue }] } : name;
  }

  /** Adds a plain-text alternative to `encodedArgument`, because models cannot produce base64 reliably. */
  function addTextAlternative(encodedArgument: Argument): Binding {
    const encodedName = encodedArgument.name;
    const name = findUnusedName({ args }, `${encodedName.replace(/_?base64$/i, "")}_text`);
    const note = `Plain text, instead of ${encodedName}${encodedArgument.required ? ". One of them is required" : ""}.`;
    const inputPath = getTextInputPath(encodedArgument);
    args.push({ name, schema: { type: "string" }, inputPath, required: false, role: "field", note });
    encodedArgument.required = false;
    return { first: [encodedName, { base64: name }] };
  }

  function flattenBody(schema: Schema, path: string[], isBodyRequired: boolean): Binding | undefined {
    const objectSchema = getFlattenableSchema(schema, definitions);
    if (!objectSchema) return undefined;
    const fields = listWritableFields(schema, definitions);
    const [[firstName, firstSchema] = ["", {}]] = fields;
    const isWrapper = fields.length === 1 && path.length === 1 && WRAPPER_NAME_PATTERN.test(firstName);
    const wrappedBinding = isWrapper && flattenBody(firstSchema, [...path, firstName], isBodyRequired);
    // Many servers reject a missing body even if it is optional, but accept an empty JSON object.
    const canBeEmpty = path.length === 1 && isJsonBody && !objectSchema.required?.length;
    const shouldAlwaysSend = isBodyRequired || canBeEmpty || undefined;
    if (wrappedBinding) {
      if (!hasArgument({ args }, firstName)) wrapperNames.push(firstName);
      return omitUndefined({ fields: { [firstName]: wrappedBinding }, always: shouldAlwaysSend });
    }
    const variantFields = listVariantFields(schema, definitions);
    // The schema of a partial update is often that of the whole resource, with its `required` list.
    const isPartial = operation.form === "patch" && request !== undefined && fields.length > 1;
    const fieldBindings = fields.map(([name, field]) => {
      const isRequired = objectSchema.required?.includes(name) ?? false;
      const names = [name, `${collisionPrefix}_${name}`, `body_${name}`];
      const binding = addArgument(names, [...path, name], field, isBodyRequired && isRequired && !isPartial, "field");
      const argument = args.at(-1) as Argument;
      const alternativeNames = variantFields.filter((variantField) => variantField !== name).map(convertToPortableName);
      const variantHint = describeVariantField(schema, name, definitions);
      if (variantHint) argument.note = variantHint;
      else if (variantFields.includes(name)) argument.note = `Give this, or ${alternativeNames.join(", or ")}.`;
      else if (isRequired && isPartial) argument.note = "Marked required, but a partial update may omit it.";
      else if (isRequired && !isBodyRequired && fields.length > 1) argument.note = CONDITIONALLY_REQUIRED_NOTE;
      return [name, isBase64Content(name, field, definitions) ? addTextAlternative(argument) : binding];
    });
    const additionalFieldsSchema = { type: "object", description: "Fields that have no argument here." } as const;
    const restArgument =
      objectSchema.additionalProperties || action.lenientInputs?.includes(path[0] ?? "")
        ? String(addArgument(["additional_fields"], [...path, "*"], additionalFieldsSchema, false, "field"))
        : undefined;
    return omitUndefined({ fields: Object.fromEntries(fieldBindings), rest: restArgument, always: shouldAlwaysSend });
  }

  function bindPayload({ key, schema, required }: Input): Binding {
    // Many specs omit `required` on the body of a create operation.
    const isBodyRequired =
      required ||
      (operation.form === "submit" &&
        (CREATE_OR_ADD_PATTERN.test(action.verb) || operation.output.outcome === "created"));
    const objectSchema = getObjectSchema(schema, definitions);
    const isClosed = objectSchema?.additionalProperties === false || operation.form === "probe";
    // A required body that allows no properties is always `{}`.
    if (required && objectSchema && isEmpty(objectSchema.properties) && isClosed) return { value: {} };
    const names =
      getPrimaryVariant(schema, definitions).format === "binary" ? ["file", "body"] : ["body", "request_body"];
    return flattenBody(schema, [key], isBodyRequired) ?? addArgument(names, [key], schema, required, "field");
  }

  // The lookup input is sent only by a lookup step.
  const entries = operation.inputs
    .filter(({ key }) => key !== operation.hints?.lookup?.input)
    .map((input) => {
      const { key, name, role, schema, required } = input;
      return [key, role === "payload" ? bindPayload(input) : addArgument([name, key], [key], schema, required, role)];
    });
  return { args, steps: [{ operation: operation.id, input: Object.fromEntries(entries) }], wrapperNames };
}

/** Returns undefined for a body that stays one argument, because it allows non-objects or has no properties. */
function getFlattenableSchema(schema: Schema, definitions: Definitions): ReturnType<typeof getObjectSchema> {
  const objectSchema = getObjectSchema(schema, definitions);
  const isOnlyObject = getSchemaVariants(schema, definitions).every(({ type }) => type === "object" || type === "null");
  return objectSchema && isOnlyObject && !isEmpty(objectSchema.properties) ? objectSchema : undefined;
}

/** Returns one required field per variant that no other variant requires, or nothing if a variant has none. */
function listVariantFields(schema: Schema, definitions: Definitions): string[] {
  const variants = getSchemaVariants(schema, definitions).filter(({ type }) => type !== "null");
  if (variants.length < 2 || variants.length > MAX_BODY_VARIANTS) return [];
  const isUnique = (name: string): boolean => variants.filter(({ required }) => required?.includes(name)).length === 1;
  const fields = variants.flatMap(({ required }) => required?.find(isUnique) ?? []);
  return fields.length === variants.length ? fields : [];
}

function isBase64Content(name: string, schema: Schema, definitions: Definitions): boolean {
  const { type, format, description = "" } = getPrimaryVariant(schema, definitions);
  const isEncoded =
    format === "byte" || (/base ?64/i.test(description) && !CONDITIONAL_ENCODING_TEXT_PATTERN.test(description));
  return type === "string" && ((isEncoded && /^(file_?)?contents?$/i.test(name)) || /^contents?_?base64$/i.test(name));
}

/** Returns the `inputPath` of the plain-text alternative to a base64 argument. */
export function getTextInputPath({ inputPath }: Argument): string {
  return `${inputPath} as text`;
}

export function convertToPortableName(name: string): string {
  if (PORTABLE_NAME_PATTERN.test(name) && name !== "__proto__") return name;
  const asciiName = romanizeName(name)
    .normalize("NFKD")
    .replace(/\p{M}/gu, "")
    .replace(/[<>!]=?/g, (operator) => `_${OPERATOR_NAMES[operator]}_`)
    .replace(/[^A-Za-z0-9]+/g, "_")
    .slice(-60)
    .replace(/^_|_$/g, "");
  return asciiName === "" ? "field" : asciiName.replace(/^\d/, "_$&");
}
