export default {
  SUCCEEDED_STATE_PATTERN: ["Completed, success", "running"],
  FAILED_STATE_PATTERN: ["CANCELED, timed_out", "done"],
  RUNNING_STATE_PATTERN: ["in progress, enqueued", "finished"],
};
