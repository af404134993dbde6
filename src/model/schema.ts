import type { Json, Scalar } from "../json/values.js";

export type SchemaType = "string" | "number" | "integer" | "boolean" | "object" | "array" | "null";

/**
 * The subset of JSON Schema 2020-12 that every source is normalized to. `allOf` is merged, `oneOf` becomes `anyOf`,
 * `const` becomes `enum`, and `$ref` is a key of the source's `Definitions`. Files have `format: "binary"`.
 */
export interface Schema {
  $ref?: string;
  type?: SchemaType | SchemaType[];
  description?: string;
  format?: string;
  enum?: Scalar[];
  default?: Json;
  examples?: Scalar[];
  anyOf?: Schema[];
  /** The property that selects an `anyOf` branch. Each branch lists its values in `enum` or `examples`. */
  discriminator?: string;
  not?: Schema;
  properties?: Record<string, Schema>;
  required?: string[];
  additionalProperties?: boolean | Schema;
  items?: Schema;
  minimum?: number;
  maximum?: number;
  exclusiveMinimum?: number;
  exclusiveMaximum?: number;
  multipleOf?: number;
  minLength?: number;
  maxLength?: number;
  pattern?: string;
  minItems?: number;
  maxItems?: number;
  uniqueItems?: boolean;
  minProperties?: number;
  maxProperties?: number;
  readOnly?: boolean;
  writeOnly?: boolean;
  deprecated?: boolean;
}

export type Definitions = Readonly<Record<string, Schema>>;

export interface ObjectSchema extends Schema {
  type: "object";
  properties: Record<string, Schema>;
}
