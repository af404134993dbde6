// A generated project keeps only the exports that its plan requires.
export * as prompts from "./prompts.js";
export * as resources from "./resources.js";
