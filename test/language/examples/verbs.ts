export default {
  READ_VERBS: ["describe, geocode", "export, create"],
  NEUTRAL_VERBS: ["export, check", "get, send"],
  WRITE_VERBS: ["approve, refund", "list, delete"],
  DESTRUCTIVE_VERBS: ["purge, revoke", "archive, cancel"],
  VERBS_WITH_NOUN_SENSE: ["order, comment", "delete, retrieve"],
  CJK_VERB_PATTERNS: ["删除用户, 一覧", "用户"],
};
