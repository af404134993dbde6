export default {
  ARTICLE_PATTERN: ["an, the", "and, this"],
};
