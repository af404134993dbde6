import { matchSubstring, matchWholeText } from "./word-list.js";

export const RESULT_STATUS_FIELD_PATTERN = matchWholeText(
  "ok success status state (err|error|ret|result|status)?_?code errno ret",
  "i",
);
export const ERROR_NOUN_PATTERN = matchWholeText("error exception fault failure");
export const ERROR_CODE_PREFIX_PATTERN = /^err|^ret/;
export const OUTCOME_VALUE_PATTERN = matchWholeText("ok success fail error", "i");
export const FAILURE_CODE_PATTERN = /^(-|[45]\d\d)|err|fail/i;
export const RESPONSE_METADATA_FIELD_PATTERN = matchWholeText(`
  links? errors? warnings? messages meta metadata included facets sort unreachable schemas ok success status time
  usage`);
/** These fields are the name of a person resource. On other resources they identify the author. */
export const PERSON_FIELD_PATTERN = matchWholeText("login user_?name email", "i");
export const ERROR_RESPONSE_TEXT_PATTERN = matchSubstring("error fail unexpected", "i");
