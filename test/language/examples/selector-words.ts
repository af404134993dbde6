export default {
  SELECTOR_WORD_PATTERN: ["action, cmd", "sort, type"],
};
