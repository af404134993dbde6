import { matchWholeText } from "./word-list.js";

/** `id` with an optional one-letter qualifier, such as `uid` or `oid`, unless that spells an English word. */
export const SHORT_ID = "(?!aid|bid|did|hid|kid|lid|mid|rid)[a-z]?id";
export const SHORT_ID_PATTERN = matchWholeText(SHORT_ID);
