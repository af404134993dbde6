export function isTextMediaType(mediaType: string): boolean {
  return /^text\/|[/+](xml|yaml|x-yaml|javascript|graphql|sql|x-ndjson|jsonl|json-seq|x-www-form-urlencoded)\b/i.test(
    mediaType,
  );
}

/** Matches server-sent events and JSON sequences. */
export function isStreamMediaType(mediaType: string): boolean {
  return /^text\/event-stream|^[^;]*[/+](x-)?(ndjson|jsonl|jsonlines|json-seq)\b/i.test(mediaType);
}

export function isJsonMediaType(mediaType: string): boolean {
  return /^[^;]*[/+]json\s*(;|$)/i.test(mediaType);
}
