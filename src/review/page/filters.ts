import type { ToolRowData } from "../web/views.js";

export const ROW_FILTERS = {
  All: (): boolean => true,
  Pending: isPending,
  Changed: ({ status }: ToolRowData): boolean => status === "changed",
  Findings: ({ maxSeverity }: ToolRowData): boolean => maxSeverity === "error" || maxSeverity === "warning",
  Listed: ({ isListed }: ToolRowData): boolean => isListed,
  Approved: ({ status }: ToolRowData): boolean => status === "approved",
};
export type FilterName = keyof typeof ROW_FILTERS;

export function isPending({ status, maxSeverity }: ToolRowData): boolean {
  return status !== "approved" || maxSeverity === "error";
}

export function matchesQuery({ name, description, operations, effect }: ToolRowData, query: string): boolean {
  const text = [name, description, effect, ...operations].join(" ").toLowerCase();
  const words = query.toLowerCase().split(/\s+/);
  return words.every((word) => text.includes(word));
}

/** Sorts rows with errors first, then changed rows. Approving any other row does not change its index. */
export function sortByPriority(rows: ToolRowData[]): ToolRowData[] {
  const getPriority = ({ maxSeverity, status }: ToolRowData): number =>
    maxSeverity === "error" ? 0 : status === "changed" ? 1 : 2;
  return rows.toSorted((a, b) => getPriority(a) - getPriority(b));
}
