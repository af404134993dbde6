import { type OutputUnit, Validator, type Schema as ValidatorSchema } from "@cfworker/json-schema";
import { memoizeByObject } from "../../cache/memoize.js";
import { getOwnProperty } from "../../json/values.js";
import type { Definitions, Schema } from "../../model/schema.js";
import { mapSubschemas } from "../../schema/definitions.js";

// `format` is not asserted, since real APIs accept more values than `date-time` or `uri` permit.
const VALIDATOR_OPTIONS = { defaultDraft: "2020-12", shortCircuit: false, formatAssertions: false } as const;

const getValidator = memoizeByObject((definitions: Definitions) => new SchemaValidator(definitions));

export function listSchemaErrors(value: unknown, schema: Schema, definitions: Definitions): OutputUnit[] {
  return getValidator(definitions).listErrors(value, schema);
}

/** Registers each schema on first use, since a large API has thousands of schemas that a session never uses. */
class SchemaValidator {
  private readonly validator = new Validator({}, VALIDATOR_OPTIONS);
  private readonly urisBySchema = new Map<Schema, string>();
  private readonly pendingSchemas: Schema[] = [];

  constructor(private readonly definitions: Definitions) {}

  listErrors(value: unknown, schema: Schema): OutputUnit[] {
    const uri = this.getUri(schema);
    for (let pendingSchema = this.pendingSchemas.pop(); pendingSchema; pendingSchema = this.pendingSchemas.pop()) {
      const retrievalURI = this.getUri(pendingSchema);
      this.validator.addSchema(this.convertReferences(pendingSchema) as ValidatorSchema, { retrievalURI });
    }
    return this.validator.validateAt(value, uri).errors;
  }

  private getUri(schema: Schema): string {
    let uri = this.urisBySchema.get(schema);
    if (!uri) {
      uri = `schema:/${this.urisBySchema.size}`;
      this.urisBySchema.set(schema, uri);
      this.pendingSchemas.push(schema);
    }
    return uri;
  }

  /** Returns a copy of `schema` in which each `$ref` is a URI, as the validator requires. */
  private convertReferences(schema: Schema): Schema {
    if (typeof schema !== "object") return schema;
    const copy = mapSubschemas(schema, (subschema) => this.convertReferences(subschema));
    const target = schema.$ref !== undefined && getOwnProperty(this.definitions, schema.$ref);
    if (target) copy.$ref = this.getUri(target);
    if (schema.not) copy.not = this.convertReferences(schema.not);
    return copy;
  }
}
