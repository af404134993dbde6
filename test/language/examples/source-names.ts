export default {
  GENERIC_TITLE_WORD_PATTERN: ["api, v2", "billing"],
  GENERIC_DATABASE_NAME_PATTERN: ["Migrations, sqlite3", "shop"],
};
