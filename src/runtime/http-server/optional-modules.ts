// A generated project keeps only the exports that its plan requires.
export * as metrics from "./metrics.js";
export * as redis from "./redis.js";
export * as sse from "./sse.js";
export * as tokens from "./tokens.js";
export * as tracing from "./tracing.js";
