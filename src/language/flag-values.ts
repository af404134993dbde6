export const FALSE_VALUE_PATTERN = /^(false|0|no|off|null|)$/i;
export const FALSE_COLUMN_VALUES = ["", "0", "n", "no", "f", "false"];
