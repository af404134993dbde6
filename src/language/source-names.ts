import { ARTICLES } from "./common-words.js";
import { matchWholeText } from "./word-list.js";

export const GENERIC_TITLE_WORD_PATTERN = matchWholeText(`
  ${ARTICLES} of for and api apis rest restful http web public open openapi swagger spec specification
  documentation docs official reference json yaml yml v?\\d+`);
export const GENERIC_DATABASE_NAME_PATTERN = matchWholeText(
  `schemas? migrations? migrate db database dump init structure ddl data sql sqlite3? postgres(ql)? pg mysql
  mariadb prisma dev main create tables src resources`,
  "i",
);
