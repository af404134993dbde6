export default {
  FILLER_PREFIX_PATTERN: ["please list orders", "list orders"],
  QUERY_BOUNDARY_PATTERN: ["orders for a customer, users named Kim", "open orders"],
  SECONDARY_CLAUSE_PATTERN: ["list orders sorted by date", "list orders and invoices"],
  WRAPPER_PHRASE_PATTERN: ["get the details of an order", "list orders"],
  VERB_OR_NOUN_PATTERN: ["File, schedule", "delete"],
  QUESTION_WORD_PATTERN: ["Who, does", "list"],
  VERB_WITH_OBJECT_PATTERN: ["file a report", "file size"],
  PLURAL_QUANTIFIER_PATTERN: ["every order", "small order"],
  TRAILING_FILLER_NOUN_PATTERN: ["order details, user info", "details"],
  STOP_WORDS: ["please, the", "my, all"],
};
