// A generated project keeps only the exports that its plan requires.
export * as multipart from "./multipart.js";
export * as oauth from "./oauth.js";
export * as tokenExchange from "./token-exchange.js";
