import { isEmpty, type Json, type Scalar } from "../json/values.js";
import { matchWholeText } from "./word-list.js";

/** Common names of the fields that report a response's outcome. Match them against normalized field names. */
export const SUCCESS_FLAG_FIELD_PATTERN = matchWholeText("ok success issuccess succeeded successful");
export const CODE_FIELD_PATTERN = matchWholeText(`
  code errcode errorcode errno ret retcode returncode resultcode respcode statuscode status stat`);
export const MESSAGE_FIELD_PATTERN = matchWholeText(`
  msg message errmsg errormsg errormessage retmsg returnmsg resultmsg respmsg error errors messages`);
export const ERROR_FIELD_PATTERN = matchWholeText("err errors? errormessages? errormsg exception fault");
export const ERROR_DETAIL_FIELD_PATTERN = matchWholeText("error\\w+ reason details? description title type hint");
export const DATA_FIELD_PATTERN = matchWholeText("data result payload body response obj");
export const REQUEST_METADATA_FIELD_PATTERN = matchWholeText(`
  timestamp time ts requestid traceid path version warnings?`);
/** Arrays that hold response metadata, not the response content. */
export const METADATA_ARRAY_FIELD_PATTERN = matchWholeText("errors? errormessages warnings? links");
export const ITEMS_FIELD_PATTERN = matchWholeText(`
  items data results? values? records content list rows entries elements hits objects resources embedded`);
export const COMMON_SUCCESS_CODES: Scalar[] = [0, 200, 201, 202, 204, "ok", "success", "0000", "00000", "000000", true];
export const NO_ERROR_VALUE_PATTERN = matchWholeText("0+ ok none null false success", "i");
export const SUCCESS_MESSAGE_PATTERN =
  /^(ok|no errors?|done|created|updated|deleted|saved|(\w+ ){0,3}(success(ful(ly)?)?|succeeded)( \w+){0,3}|.{0,6}成功)[.!。！]?$/i;
export const FAILURE_MESSAGE_PATTERN =
  /\b(error|fail(ed|ure)?|invalid|denied|forbidden|unauthori[sz]ed|not|no such|cannot|unable|missing|expired)\b|失败|错误|异常|不存在|未成功|不成功/i;
export const FAILURE_STATUS_PATTERN = matchWholeText("error err fail failure ko nok", "i");
export const NEGATED_SUCCESS_PATTERN = /\bnot\b|[不未]成功|unsucc/i;
export const LOGIN_PATH_PATTERN = /log[-_]?(in|on)|sign[-_]?in|authenticat|auth\b|session/i;

/** Whether the field `name` with `value` reports an error. A number in `errors` is only a count. */
export function isErrorField(name: string, value: Json): boolean {
  return ERROR_FIELD_PATTERN.test(name) && isErrorValue(value) && !(name === "errors" && typeof value === "number");
}

export function isErrorValue(value: Json): boolean {
  return Boolean(value) && !isEmpty(value) && !(typeof value === "string" && NO_ERROR_VALUE_PATTERN.test(value));
}
