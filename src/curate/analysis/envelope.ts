import { deduplicate, isEmpty, omitUndefined, type Scalar } from "../../json/values.js";
import { CODE_THEN_SUCCESS_PATTERN, SUCCESS_THEN_CODE_PATTERN } from "../../language/documentation-text.js";
import {
  ERROR_CODE_PREFIX_PATTERN,
  ERROR_NOUN_PATTERN,
  FAILURE_CODE_PATTERN,
  OUTCOME_VALUE_PATTERN,
} from "../../language/output-names.js";
import { normalizeFieldName } from "../../language/paging-names.js";
import {
  CODE_FIELD_PATTERN,
  COMMON_SUCCESS_CODES,
  DATA_FIELD_PATTERN,
  ERROR_FIELD_PATTERN,
  MESSAGE_FIELD_PATTERN,
  REQUEST_METADATA_FIELD_PATTERN,
  SUCCESS_FLAG_FIELD_PATTERN,
} from "../../language/response-names.js";
import type { Catalog, Operation } from "../../model/catalog.js";
import type { Envelope } from "../../model/http.js";
import type { Definitions, Schema } from "../../model/schema.js";
import { findIdField } from "../../schema/summary-fields.js";
import { getObjectSchema, getPrimaryVariant, getSchemaProperties } from "../../schema/variants.js";
import type { Action } from "./action.js";

const MAX_ENVELOPE_FIELDS = 12;
const STATUS_PATTERNS = [
  SUCCESS_FLAG_FIELD_PATTERN,
  CODE_FIELD_PATTERN,
  MESSAGE_FIELD_PATTERN,
  REQUEST_METADATA_FIELD_PATTERN,
];

/** Maps each operation whose response body reports success or failure to its envelope. */
export function findEnvelopes({ operations, definitions }: Catalog): Map<Operation, Envelope> {
  const candidates = operations.flatMap((operation) => {
    const candidate = detectEnvelope(operation.output.schema, definitions);
    return candidate ? [{ operation, ...candidate }] : [];
  });
  const objectResponseCount = operations.filter(({ output }) => getObjectSchema(output.schema, definitions)).length;
  const candidateGroups = [...Map.groupBy(candidates, ({ envelope }) => envelope.success.path.join()).values()];
  // In one operation, `success` or `code` may be data. A field that most operations share is an API-wide convention.
  const majorityGroup =
    candidateGroups.find((group) => group.length >= 2 && group.length * 2 > objectResponseCount) ?? [];
  const envelopes = new Map(
    candidates
      .filter((entry) => entry.isUnambiguous || majorityGroup.includes(entry))
      .map(({ operation, envelope }) => [operation, envelope]),
  );
  const defaultEnvelope = majorityGroup[0]?.envelope;
  if (!defaultEnvelope) return envelopes;
  for (const operation of operations) {
    const { kind, schema } = operation.output;
    if (kind === "unknown" || (kind === "json" && isEmpty(getSchemaProperties(schema, definitions))))
      envelopes.set(operation, omitUndefined({ ...defaultEnvelope, data: undefined }));
  }
  return envelopes;
}

/** Whether the declared response of a read could be mistaken for an error response. */
export function hasErrorShapedData({ resource, output, isList, effect, envelope }: Action): boolean {
  if (effect !== "read" || envelope) return false;
  if (ERROR_NOUN_PATTERN.test(resource.noun.at(-1) ?? "")) return true;
  if (isList) return ERROR_FIELD_PATTERN.test(normalizeFieldName(output.items?.at(-1) ?? ""));
  const fieldNames = Object.keys(output.fields).map(normalizeFieldName);
  return fieldNames.length > 0 && fieldNames.every((name) => isStatusField(name) || ERROR_FIELD_PATTERN.test(name));
}

function isStatusField(normalizedName: string): boolean {
  return STATUS_PATTERNS.some((pattern) => pattern.test(normalizedName));
}

function detectEnvelope(
  schema: Schema | undefined,
  definitions: Definitions,
): { envelope: Envelope; isUnambiguous: boolean } | undefined {
  const properties = getSchemaProperties(schema, definitions);
  const fieldNames = Object.keys(properties);
  if (fieldNames.length > MAX_ENVELOPE_FIELDS) return undefined;
  const filterNames = (pattern: RegExp): string[] =>
    fieldNames.filter((name) => pattern.test(normalizeFieldName(name)));
  const getFieldVariant = (name: string) => getPrimaryVariant(properties[name], definitions);
  const flagField = filterNames(SUCCESS_FLAG_FIELD_PATTERN).find((name) => getFieldVariant(name).type === "boolean");
  const [messageField] = filterNames(MESSAGE_FIELD_PATTERN);
  const [dataField] = filterNames(DATA_FIELD_PATTERN);
  const codeField = filterNames(CODE_FIELD_PATTERN).find((name) => isOutcomeCode(name, getFieldVariant(name)));
  const outcomeField = flagField ?? (messageField || dataField ? codeField : undefined);
  if (outcomeField === undefined) return undefined;

  const remainingFields = fieldNames.filter(
    (name) => !isStatusField(normalizeFieldName(name)) && !DATA_FIELD_PATTERN.test(normalizeFieldName(name)),
  );
  if (findIdField(remainingFields) && normalizeFieldName(outcomeField) !== "ok") return undefined;
  const outcomeSchema = getFieldVariant(outcomeField);
  const declaredValues = flagField ? [true] : parseDocumentedSuccessCodes(outcomeSchema);
  const values = declaredValues ?? deduplicate([...COMMON_SUCCESS_CODES, ...getExampleSuccessCodes(outcomeSchema)]);
  const envelope = omitUndefined({
    success: { path: [outcomeField], values },
    isAssumed: declaredValues ? undefined : true,
    message: declaredValues || !messageField ? undefined : [messageField],
    data: dataField && remainingFields.length === 0 ? [dataField] : undefined,
  });
  const isUnambiguous = flagField
    ? normalizeFieldName(flagField) === "ok" || Boolean(dataField ?? messageField)
    : Boolean(dataField && messageField) || ERROR_CODE_PREFIX_PATTERN.test(normalizeFieldName(outcomeField));
  return { envelope, isUnambiguous };
}

/** A string `status` usually holds a resource's state, unless its enum has only outcomes such as "ok" and "fail". */
function isOutcomeCode(name: string, { type, enum: values }: Schema): boolean {
  if (!/^stat(us)?$/.test(normalizeFieldName(name)) || type === "integer")
    return type === "integer" || type === "string" || type === "number";
  return values?.every((value) => OUTCOME_VALUE_PATTERN.test(String(value))) ?? false;
}

/** Parses "0: success" and "success is 0" from `description`. */
function parseDocumentedSuccessCodes({ description = "" }: Schema): Scalar[] | undefined {
  const matches = [CODE_THEN_SUCCESS_PATTERN.exec(description), SUCCESS_THEN_CODE_PATTERN.exec(description)].filter(
    (match) => match !== null,
  );
  const code = matches.sort((a, b) => a.index - b.index)[0]?.[1];
  return code === undefined ? undefined : [String(Number(code)) === code ? Number(code) : code];
}

/** Treats the default and the examples as success codes, except values that look like error codes. */
function getExampleSuccessCodes({ default: defaultValue, examples = [], enum: values = [] }: Schema): Scalar[] {
  const hints = [defaultValue, ...examples, ...(values.length === 1 ? values : [])];
  return hints.filter(
    (hint): hint is Scalar =>
      (typeof hint === "number" || typeof hint === "string") && !FAILURE_CODE_PATTERN.test(String(hint)),
  );
}
