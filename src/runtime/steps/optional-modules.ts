// A generated project keeps only the exports that its plan requires.
export * as criteria from "./criteria.js";
export * as lookup from "./lookup.js";
export * as poll from "./poll.js";
export * as update from "./update.js";
