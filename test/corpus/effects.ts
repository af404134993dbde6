/** Independent of mcpgen's verb lists, so that gaps in those lists are detected. */
const WRITE_VERBS = new Set(
  `abort accept activate add apply approve archive assign attach block cancel change clear clone close commit confirm copy
  create deactivate decline delete deploy destroy detach disable disconnect edit enable execute flush import insert install
  invite kill lock logout mark merge migrate modify move pause pay publish purge put reboot refresh refund regenerate
  register reject remove rename renew replace resend reset restart restore resume retry revoke rotate run save send set
  start stop submit subscribe suspend sync terminate toggle transfer trigger unblock uninstall unlink unlock unregister
  unsubscribe update upgrade upload upsert write`.split(/\s+/),
);
const READ_VERBS = new Set("count describe fetch find get list lookup read retrieve search show view".split(" "));

function splitWords(text) {
  return (`${text ?? ""}`.match(/[A-Z]?[a-z]+|[A-Z]+(?![a-z])/g) ?? []).map((word) => word.toLowerCase());
}

/** Returns an audit entry if the operation's verbs contradict its assigned `effect`. */
export function findSuspectEffect(id, { route, operationId, summary, description }, effect) {
  const lastSegment = route
    .replace(/\/$/, "")
    .split(/[/:#=.]/)
    .at(-1);
  const nameSegments = [
    lastSegment.includes("{") ? "" : lastSegment,
    `${operationId}`.split(/[._]/).at(-1),
    operationId,
  ];
  const summaryText = `${summary || description || ""}`.replace(/<[^>]*>|\s+/g, " ").trim();
  const verbs = [
    ...nameSegments.map((segment) => splitWords(segment)[0]),
    splitWords(summaryText)[0]?.replace(/s$/, ""),
  ];
  const [hasWriteVerb, hasReadVerb] = [WRITE_VERBS, READ_VERBS].map((words) => verbs.some((verb) => words.has(verb)));
  // Credential operations use read verbs, but are intentionally excluded from read access.
  const isSuspect = effect === "read" ? hasWriteVerb : effect !== "credential" && hasReadVerb && !hasWriteVerb;
  return isSuspect
    ? { operation: id, effect, words: `${operationId ?? ""} | ${summaryText.slice(0, 120)}` }
    : undefined;
}
