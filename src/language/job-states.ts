import { matchWholeText } from "./word-list.js";

/** Common values of a job's status field. */
export const SUCCEEDED_STATE_PATTERN = matchWholeText("succe(ss|eded|ssful) completed? done finished ready ok", "i");
export const FAILED_STATE_PATTERN = matchWholeText(
  "fail(ed|ure)? error(ed)? cancell?ed aborted crashed expired rejected timed?[_~-]?out stopped terminated",
  "i",
);
export const RUNNING_STATE_PATTERN = matchWholeText(
  `pending (en)?queued scheduled accepted created running in[_~-]?progress processing started not[_~-]?started
  waiting submitted`,
  "i",
);
