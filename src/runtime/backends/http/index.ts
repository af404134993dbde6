export { createBackend } from "./backend.js";
export { Network } from "./network.js";
export { type HttpResponse, sendHttpRequest, TransportError } from "./transport.js";
