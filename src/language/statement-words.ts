import { matchAnyWord, matchWholeText } from "./word-list.js";

const QUERY_LANGUAGES = "sql graphql cypher";
const INTERPRETER_WORDS = "exec execute eval shell";

export const STATEMENT_NOUN_PATTERN = matchWholeText("sql statements? commands?");
export const STATEMENT_WORD_PATTERN = matchAnyWord(
  `${QUERY_LANGUAGES} partiql javascript statements? mutations? scripts? commands?`,
  "i",
);
export const LANGUAGE_NAME_PATTERN = matchAnyWord(
  `${QUERY_LANGUAGES} partiql gremlin ddl dml shell javascript python lua groovy`,
  "i",
);
export const STATEMENT_FIELD_PATTERN = matchWholeText(`
  sqls? stmts? cypher cmd (sql~|ddl~|transact~)?statements? scripts? commands? command~line sql~(text|query)`);
/** These fields hold a statement only if the documentation names a language or declares that it is executed. */
export const QUERY_TEXT_FIELD_PATTERN = matchWholeText("q quer(y|ies) query~(string|text) code source expression");
export const EXECUTION_VERB_PATTERN = matchWholeText(`
  exec execute run eval evaluate query invoke perform send submit start issue commit`);
export const EXECUTION_SEGMENT_PATTERN = matchWholeText(`${QUERY_LANGUAGES} ${INTERPRETER_WORDS} cmd`);
/** A POST without a verb to one of these segments executes the statement in its body. */
export const SUBMISSION_SEGMENT_PATTERN = matchWholeText("statements? commands? transactions? console terminal repl");
export const RAW_QUERY_PATTERN = /\b(raw|arbitrary|free[- ]form) (\w+ )?quer(y|ies)\b/i;
export const READ_ONLY_TEXT_PATTERN =
  /\bread[- ]only (\w+ )?(quer|statement|sql|endpoint|access)|\bis read[- ]only|\bonly `?select\b|\bselect`? (statements? |queries )?only/i;
export const INTERPRETER_SEGMENT_PATTERN = matchWholeText(INTERPRETER_WORDS);
export const STORING_VERB_PATTERN = matchWholeText("update set save");
export const SAVED_RECORD_FIELD_PATTERN = matchWholeText("name title description", "i");
