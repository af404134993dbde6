import { crc32 } from "node:zlib";
import { stringify } from "lossless-json";
import type { Json } from "../../../json/values.js";
import type { OperationInputs, OperationResponse } from "../../backend.js";
import { ToolError } from "../../errors.js";

const DEFAULT_PAGE_SIZE = 25;
/** A longer keyset position falls back to offset pagination, which keeps cursors short. */
const MAX_POSITION_CHARS = 300;
const ROWS_SHIFTED_NOTE =
  "Rows were added, removed or changed since the previous page, so some may be missing or repeated. Restart without a cursor.";

export interface RowMapper {
  formatRow(row: Json[]): Json;
  /** Returns a value that identifies `row`. It must not contain hidden values. */
  identifyRow(row: Json[]): Json;
  /** Returns the keyset position of `row`, or undefined to fetch the next page by offset. */
  getPosition?(row: Json[]): Json[] | undefined;
}

/** The range of an ordered result that a call requests. */
export class PageWindow {
  readonly size: number;
  /** The number of rows on previous pages. */
  readonly offset: number = 0;
  /** The sort values of the previous page's last row. */
  readonly lastPosition?: Json[];
  private readonly fingerprint: number;
  /** The checksum of the previous page's last row. */
  private readonly lastRowChecksum?: Json;

  constructor({ after: pageToken, size, ...otherInputs }: OperationInputs) {
    this.size = Number(size ?? DEFAULT_PAGE_SIZE);
    this.fingerprint = getChecksum(Object.entries(otherInputs).sort(([a], [b]) => (a < b ? -1 : 1)));
    if (pageToken === undefined) return;
    const [fingerprint, offset, lastRowMarker] = parseToken(String(pageToken));
    if (fingerprint !== this.fingerprint || !Number.isSafeInteger(offset) || Number(offset) < 0) {
      throw new ToolError(
        "Invalid cursor: it was issued for other arguments. Pass the original arguments, or omit cursor to restart.",
      );
    }
    this.offset = Number(offset);
    const isPosition =
      Array.isArray(lastRowMarker) && lastRowMarker.every((cell) => cell === null || typeof cell !== "object");
    this.lastPosition = isPosition ? lastRowMarker : undefined;
    this.lastRowChecksum = typeof lastRowMarker === "number" && this.offset > 0 ? lastRowMarker : undefined;
  }

  /** For offset pagination. Also selects the next row, and the previous row to detect that rows have shifted. */
  get limitClause(): string {
    const overlapRowCount = this.lastRowChecksum === undefined ? 0 : 1;
    return ` LIMIT ${this.size + 1 + overlapRowCount} OFFSET ${this.offset - overlapRowCount}`;
  }

  createResponse(rows: Json[][], mapper: RowMapper, notes: string[] = []): OperationResponse {
    const { formatRow, identifyRow, getPosition } = mapper;
    const [overlapRow] = rows;
    const hasShifted =
      this.lastRowChecksum !== undefined &&
      (!overlapRow || getChecksum(identifyRow(overlapRow)) !== this.lastRowChecksum);
    const remainingRows = this.lastRowChecksum === undefined ? rows : rows.slice(1);
    const pageRows = remainingRows.slice(0, this.size);
    const payload = pageRows.map(formatRow);
    const response = { status: 200, payload, notes: hasShifted ? [ROWS_SHIFTED_NOTE, ...notes] : notes };
    if (remainingRows.length <= this.size) return { ...response, paging: { token: "" } };
    const lastRow = pageRows.at(-1) as Json[];
    const position = getPosition?.(lastRow);
    const isWithinLimit = position !== undefined && JSON.stringify(position).length <= MAX_POSITION_CHARS;
    const lastRowMarker = isWithinLimit ? position : getChecksum(identifyRow(lastRow));
    const token = JSON.stringify([this.fingerprint, this.offset + this.size, lastRowMarker]);
    return { ...response, paging: { token } };
  }
}

function getChecksum(value: unknown): number {
  return crc32(stringify(value) ?? "") % 10_000;
}

function parseToken(token: string): Json[] {
  try {
    return [...JSON.parse(token)];
  } catch {
    return [];
  }
}
