export default {
  IRREVERSIBLE_CLAIM_PATTERN: ["This cannot be undone", "The change can be undone"],
  ERASURE_VERB_PATTERN: ["purge, truncate", "delete, remove"],
  NEGATIVE_GUIDANCE_PATTERN: ["Do not use for drafts, Not for archived orders", "Use for drafts"],
  GUIDANCE_FILLER_WORD_PATTERN: ["todo, incorrectly", "drafts"],
  TOOL_REFERENCE_PATTERN: ["use list_orders, → get_order", "use caution, the order_id"],
  STANDALONE_VERB_PATTERN: ["logout, ping", "get, delete"],
  SELF_EXPLANATORY_NAME_PATTERN: ["email, ids", "mode, ref"],
  AMBIGUOUS_NAME_PATTERN: ["mode, arg1", "email"],
  KNOWN_SHORT_NAME_PATTERN: ["q, cc", "st"],
};
