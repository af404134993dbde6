import type { TestServer } from "./client.ts";

/** Follows `next_cursor` and returns all pages. */
export async function listPages(server: TestServer, operation: string, args = {}) {
  const pages = [await server.callExpectingSuccess(operation, args)];
  while (pages.at(-1).next_cursor)
    pages.push(await server.callExpectingSuccess(operation, { ...args, cursor: pages.at(-1).next_cursor }));
  return pages;
}

export async function listItems(server: TestServer, operation: string, args = {}) {
  return (await listPages(server, operation, args)).flatMap(({ items }) => items);
}
