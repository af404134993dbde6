/** In positional multipart content, the array field that holds the parts after the leading ones. */
export const REMAINING_PARTS_FIELD = "parts";

/** The key of the input that holds the request body. */
export const BODY_INPUT_KEY = "body";
