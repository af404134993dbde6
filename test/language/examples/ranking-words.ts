export default {
  ADMINISTRATIVE_NOUN_PATTERN: ["webhook, oauth2", "order"],
  CONTENT_NOUN_PATTERN: ["comment, invoice", "setting"],
  FIELD_QUALIFIER_PATTERN: ["ids, target", "project"],
  FREQUENT_VERB_PATTERN: ["refund, publish", "reindex"],
  TENANT_NOUN_PATTERN: ["workspace, team", "project"],
};
