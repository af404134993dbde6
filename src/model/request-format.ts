export type ParameterStyle =
  | "simple"
  | "label"
  | "matrix"
  | "form"
  | "cookie"
  | "spaceDelimited"
  | "pipeDelimited"
  | "tabDelimited"
  | "deepObject";

/** How a value is serialized. Omitted properties use OpenAPI's default for the parameter location. */
export interface Encoding {
  style?: ParameterStyle;
  explode?: boolean;
  allowReserved?: boolean;
  /** Serializes the value as this media type instead of using `style`. */
  mediaType?: string;
}

/** How a form field or a multipart part is serialized. Without `style`, an object is sent as JSON. */
export interface FieldEncoding extends Encoding {
  /** An array is sent as one value instead of one value per item. */
  isWholeArray?: boolean;
  /** The headers of a multipart part. */
  headers?: Record<string, string>;
  /** The per-field encodings if the value is itself a form or multipart content. */
  encodings?: Record<string, FieldEncoding>;
  /** The parts are unnamed, and are sent in the order of `encodings`. */
  isPositional?: boolean;
}

export interface HttpParameter extends Encoding, Pick<FieldEncoding, "encodings"> {
  in: "path" | "query" | "querystring" | "header" | "cookie";
  /** The name on the wire, if it differs from the input key. */
  name?: string;
}

export interface HttpBody extends Pick<FieldEncoding, "encodings" | "isPositional"> {
  /** `sequence`: an array in a sequential media type, such as JSON Lines. */
  format: "json" | "sequence" | "form" | "multipart" | "text" | "binary";
  /** For a binary body, a comma-separated list of the accepted types. The first is the default. */
  mediaType: string;
}

export interface RequestFormat {
  method: string;
  /** A template such as `/pets/{id}`, optionally with a fixed query string. */
  path: string;
  parameters?: Record<string, HttpParameter>;
  body?: HttpBody;
}
