import { once } from "node:events";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { ArgumentFixer, generateValue } from "./arguments.ts";

const MAX_ATTEMPTS = 12;

/** Starts a loopback API that records each request and responds with `{}`. */
export async function startRecorder() {
  const requests = [];
  const server = createServer({ maxHeaderSize: 2 ** 20 }, async (request, response) => {
    const { method, url, headers } = request;
    requests.push({ method, url, headers, bytes: await buffer(request) });
    response.writeHead(200, { "content-type": "application/json" }).end("{}");
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    requests,
    close: () => server.close().closeAllConnections(),
  };
}

/** Calls `tool` so that it runs `step`. Returns the recorded request, or the last error if none was sent. */
export async function triggerRequest({ client, recorder }, tool, step, operation, shouldFillOptional) {
  const fixer = new ArgumentFixer(generateArguments(tool, step, shouldFillOptional));
  for (let attemptCount = 1; ; attemptCount++) {
    recorder.requests.length = 0;
    const { structuredContent } = await client.callTool({ name: tool.name, arguments: fixer.args });
    const request = recorder.requests.find((recordedRequest) => matchesOperation(operation, recordedRequest));
    if (request) return { request, attemptCount, args: fixer.args };
    if (attemptCount === MAX_ATTEMPTS || !fixer.fixArguments(structuredContent ?? {}))
      return { error: structuredContent?.error ?? "no request was sent", args: fixer.args };
  }
}

/** Values are generated from `inputSchema`. `steps` only determine which arguments select the operation. */
function generateArguments({ inputSchema, steps, controls = {} }, step, shouldFillOptional) {
  const args = generateValue(inputSchema);
  const { properties } = inputSchema;
  const mainStep = step.include === undefined ? step : steps.find(({ include, match }) => !include && !match);
  if (shouldFillOptional)
    for (const name of listBoundArguments({ fields: step.input }))
      if (properties[name] && name !== controls.cursor) args[name] = generateValue(properties[name], true);
  for (const { when: condition = {} } of [mainStep, step]) {
    const {
      given: presentNames = [],
      either: anyOfNames = [],
      absent: absentNames = [],
      chosen: selection,
    } = condition;
    for (const name of [...presentNames, ...anyOfNames.slice(0, 1)]) args[name] ??= generateValue(properties[name]);
    for (const name of absentNames) delete args[name];
    if (selection)
      args[selection.argument] = properties[selection.argument].type === "array" ? [selection.value] : selection.value;
  }
  return args;
}

function listBoundArguments(binding) {
  if (typeof binding === "string") return [binding];
  return Object.values(binding.fields ?? binding.first ?? binding.items ?? {}).flatMap(listBoundArguments);
}

function matchesOperation({ method, route }, request) {
  const literals = route
    .replace(/[?#].*/, "")
    .replace(/^\/?/, "/")
    .split(/\{.+?\}|(?<=\/):\w+/);
  const pattern = literals.map((text) => text.replace(/[^\w/]/g, "\\$&")).join("[^]+");
  const path = decodeURIComponent(request.url.replace(/\?.*/, ""));
  return request.method === method.toUpperCase() && new RegExp(`${pattern}$`).test(path);
}
