import { matchWholeText } from "./word-list.js";

export const SELECTOR_WORD_PATTERN = matchWholeText("action command cmd do method op operation");
