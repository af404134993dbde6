import type { ServerProfile } from "../model/plan.js";

export function getServerDescription(
  { description }: ServerProfile,
  isSourceVisible = (_source: string): boolean => true,
): string {
  if (typeof description === "string") return description;
  return Object.entries(description)
    .flatMap(([source, text]) => (isSourceVisible(source) ? [text] : []))
    .join("\n");
}
