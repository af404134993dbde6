import { parseWordList } from "./word-list.js";

/** Suffixes of credential names in headers, query strings, cookies and JSON. */
export const CREDENTIAL_NAME_SUFFIXES = parseWordList("key token secret password passwd pwd auth authorization cookie");
