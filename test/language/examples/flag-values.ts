export default {
  FALSE_VALUE_PATTERN: ["off, 0", "true, 1"],
  FALSE_COLUMN_VALUES: ["n, false", "y, off"],
};
