import { createSeedData } from "./toolshed-data.js";

const DEFAULT_PAGE_SIZE = 10;
const CALLER_CARD_NUMBER = "1001";

export class HttpError extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/**
 * Implements toolshed.yaml in memory. Each handler takes `{ id, query, body }`, where `id` is the value of the `{}`
 * segment.
 */
export function createRoutes() {
  const tables = createSeedData();
  let idCounter = 0;

  function findRow(table, value, key = "id") {
    const row = tables[table].find((candidate) => candidate[key] === value);
    if (!row) throw new HttpError(404, `No row in ${table} has ${key} ${value}.`);
    return row;
  }
  function insertRow(table, row) {
    const body = { id: `${table.slice(0, 3)}_n${++idCounter}`, ...row };
    tables[table].push(body);
    return { status: 201, body };
  }
  const findMember = (cardNumber) => findRow("members", cardNumber, "card_number");
  const filterRows = (table, key, value) => tables[table].filter((row) => row[key] === value);
  const isOnLoan = (id) =>
    filterRows("lines", "item_id", id).some((line) => findRow("loans", line.loan_id).status === "open");
  const addAvailability = (item) => ({ ...item, available: !item.locked && !isOnLoan(item.id) });

  function listItems({ query }) {
    const searchTerms = (query.q ?? "").toLowerCase().split(" ");
    const items = tables.items
      .map(addAvailability)
      .filter((item) => searchTerms.every((term) => `${item.name} ${item.description}`.toLowerCase().includes(term)))
      .filter((item) => ["category", "available"].every((key) => !query[key] || String(item[key]) === query[key]))
      .sort((a, b) => a.name.localeCompare(b.name));
    return paginateByPage(items, query);
  }
  const createItemRowsHandler =
    (table) =>
    ({ id, query }) =>
      paginateByPage(filterRows(table, "item_id", findRow("items", id).id), query);
  const createLockHandler =
    (isLocked) =>
    ({ id }) => {
      findRow("items", id).locked = isLocked;
      return { status: 204 };
    };

  function startReport({ body }) {
    const rows = tables.items
      .filter((item) => !body.category || item.category === body.category)
      .map(({ id, name }) => ({ name, times_borrowed: filterRows("lines", "item_id", id).length }));
    const { id } = insertRow("reports", { rows, checks: 0 }).body;
    return { status: 202, body: { id, status: "running" } };
  }
  /** A report succeeds on the second poll. */
  function getReport({ id }) {
    const report = findRow("reports", id);
    return { body: ++report.checks < 2 ? { id, status: "running" } : { id, status: "succeeded", rows: report.rows } };
  }

  return {
    "GET /items": listItems,
    "GET /items/search": listItems,
    "POST /items": ({ body }) => {
      findRow("branches", body.branch_id);
      return { status: 201, body: addAvailability(insertRow("items", { ...body, locked: false }).body) };
    },
    "GET /items/{}": ({ id }) => ({ body: addAvailability(findRow("items", id)) }),
    "PATCH /items/{}": ({ id, body }) => ({ body: addAvailability(Object.assign(findRow("items", id), body)) }),
    "DELETE /items/{}": ({ id }) => {
      if (isOnLoan(id)) throw new HttpError(409, "The item is on loan.");
      tables.items.splice(tables.items.indexOf(findRow("items", id)), 1);
      return { status: 204 };
    },
    "GET /items/{}/reviews": createItemRowsHandler("reviews"),
    "POST /items/{}/reviews": ({ id, body }) =>
      insertRow("reviews", { ...body, item_id: findRow("items", id).id, card_number: CALLER_CARD_NUMBER }),
    "GET /items/{}/repairs": createItemRowsHandler("repairs"),
    "PUT /items/{}/lock": createLockHandler(true),
    "DELETE /items/{}/lock": createLockHandler(false),
    "GET /branches": () => ({ body: tables.branches }),
    "GET /branches/{}": ({ id }) => ({ body: findRow("branches", id) }),
    "GET /branches/{}/loans": ({ id, query }) =>
      paginateLoans(filterRows("loans", "branch_id", findRow("branches", id).id), query),
    "GET /me": () => ({ body: findMember(CALLER_CARD_NUMBER) }),
    "GET /members/{}": ({ id }) => ({ body: findMember(id) }),
    "GET /members/{}/loans": ({ id, query }) =>
      paginateLoans(filterRows("loans", "card_number", findMember(id).card_number), query),
    "GET /loans": ({ query }) => paginateLoans(tables.loans, query),
    "POST /loans": ({ body }) => {
      findMember(body.card_number);
      findRow("branches", body.branch_id);
      return insertRow("loans", { ...body, status: "open" });
    },
    "GET /loans/{}": ({ id }) => ({ body: findRow("loans", id) }),
    "GET /loans/{}/lines": ({ id }) => ({ body: filterRows("lines", "loan_id", findRow("loans", id).id) }),
    "POST /loans/{}/lines": ({ id, body }) => {
      if (!addAvailability(findRow("items", body.item_id)).available)
        throw new HttpError(409, "The item is locked or on loan.");
      return insertRow("lines", { ...body, loan_id: findRow("loans", id).id });
    },
    "POST /loans/{}/close": ({ id }) => ({ body: Object.assign(findRow("loans", id), { status: "closed" }) }),
    "POST /reports": startReport,
    "GET /reports/{}": getReport,
  };
}

function paginateByPage(rows, { page = 1, per_page: pageSize = DEFAULT_PAGE_SIZE }) {
  return { headers: { "x-total-count": rows.length }, body: rows.slice((page - 1) * pageSize, page * pageSize) };
}

function paginateLoans(loans, { status, cursor, limit = DEFAULT_PAGE_SIZE }) {
  const matchingLoans = loans.filter((loan) => !status || loan.status === status);
  const startIndex = cursor ? matchingLoans.findIndex((loan) => loan.id === cursor) : 0;
  if (startIndex < 0) throw new HttpError(400, `Invalid cursor ${cursor}.`);
  const endIndex = startIndex + Number(limit);
  return {
    body: { loans: matchingLoans.slice(startIndex, endIndex), next_cursor: matchingLoans[endIndex]?.id ?? null },
  };
}
