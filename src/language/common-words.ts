// Word lists that several modules include.
export const ARTICLES = "a an the";
export const PREPOSITIONS = "of for to in by with from";
export const BATCH_WORDS = "batch bulk";
export const AUXILIARY_VERBS = "perform do allow make";
export const INVOCATION_VERBS = "enable run execute invoke issue send";
export const LINE_ITEM_NOUNS = "line item entry position row";
export const DETERMINERS = `${ARTICLES} all this these one some any each every your my its their multiple several`;
