export default {
  UNINFLECTED_WORD_PATTERN: ["metadata, status, v2", "orders"],
  SIBILANT_NOUN_PATTERN: ["status, address", "order"],
  MASS_NOUN_PATTERN: ["user metadata, usage", "order"],
  VOWEL_SOUND_PATTERN: ["order, ssh key", "user, url"],
  NON_DERIVED_WORD_PATTERN: ["review, discount", "redeliver"],
  VERB_PREFIX_PATTERN: ["deleteuser, sendinvoice", "deletedusers, getaway"],
};
