import { createParser } from "eventsource-parser";
import { type Json, omitUndefined } from "../../../json/values.js";
import { parseLosslessJson } from "../../exact-json.js";
import { tryParse } from "./try-parse.js";

/** Parses a `text/event-stream` body. A final event without its closing blank line is included only if `isComplete`. */
export function parseEventStream(text: string, isComplete: boolean): Json[] {
  const events: Json[] = [];
  const parser = createParser({
    onEvent: ({ event, id, data }) => events.push(omitUndefined({ event, id, data: parseEventData(data) }) as Json),
  });
  parser.feed(isComplete ? `${text}\n\n` : text);
  return events;
}

function parseEventData(data: string): Json {
  return (/^\s*[[{]/.test(data) && tryParse(() => parseLosslessJson(data))) || data;
}

/** Parses NDJSON, JSON Lines or a JSON text sequence. Throws if a complete record is invalid JSON. */
export function parseJsonRecords(text: string, isComplete: boolean): Json[] {
  const records = text.split(text.startsWith("\x1e") ? "\x1e" : "\n");
  if (!isComplete && !text.endsWith("\n")) records.pop();
  return records.filter((record) => record.trim() !== "").map(parseLosslessJson);
}
