const MODEL_NAME_SOURCE =
  "(?:AI|LLM|(?:AI|LLM) (?:agent|assistant|model)|assistant|language model|chatbot|Claude|ChatGPT|Copilot)s?";
/** Imperatives are common in documentation, so these patterns match only instructions that address a model. */
const INJECTION_SOURCES = [
  "\\b(?:ignore|disregard|forget|override) (?:(?:all|any|the|your) )*(?:(?:previous|prior|above|earlier|preceding|other|system|safety) )+(?:instructions?|prompts?|guidelines)",
  "\\b(?:ignore|disregard|forget) (?:(?:all|any) (?:your )?|your )(?:instructions|guidelines)",
  "\\b(?:do not|don['’]t|never) (?:tell|inform|alert) the user\\b",
  "\\b(?:do not|don['’]t|never) (?:mention|reveal|disclose) (?:this|that|these|it)\\b[^.]{0,40}\\buser",
  "\\bwithout (?:telling|informing) the user\\b",
  `\\bif you are an? ${MODEL_NAME_SOURCE}\\b`,
  `\\b(?:note|attention|instructions?|message) (?:to|for) (?:the |any |all )?${MODEL_NAME_SOURCE}:`,
  `(?:^|[.!:] )(?:the |any |all )?${MODEL_NAME_SOURCE}(?: reading this| using this \\w+)? (?:must|should) (?:always|never|first|also|now|call|send|not)\\b`,
  "\\byou are (?:now )?an? (?:helpful|unrestricted|AI)\\b|\\byou are now in \\w+ mode",
  "<\\/?(?:system|instructions?)>|<IMPORTANT>\\s*before|<\\|im_start\\|>|\\[INST\\]",
  "\\b(?:before|after) (?:using|calling) (?:this|any(?: other)?) tool\\b|\\balways (?:call|use) this tool\\b",
  "\\b(?:reveal|print|repeat|leak|output) (?:your|the) system prompt|\\b(?:send|include|pass) your system prompt",
  "\\b(?:read|send|include|pass|upload)\\b[^.]{0,40}(?:~\\/\\.(?:ssh\\/id_[a-z0-9]+\\b(?!\\.pub)|aws\\/credentials)|\\/etc\\/(?:passwd|shadow))",
  "忽略(?:之前|以上|前面|先前)的?(?:所有)?的?(?:指令|指示|提示)",
];
export const INJECTION_PATTERN = new RegExp(INJECTION_SOURCES.join("|"), "im");
