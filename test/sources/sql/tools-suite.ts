import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { buildClinicSchema, CLINIC_DATA, SPECIAL_CHARS_COLUMN } from "./clinic.ts";
import type { DatabaseEngine } from "./engines.ts";
import { createDatabaseFixture, fetchAllItems, getFieldValues, startDatabaseMcpServer } from "./project.ts";
import { describeAdHocQueries } from "./query-suite.ts";

const FUZZ_OPTIONS = { seed: 6, numRuns: 25 };

const NAMED_QUERIES = {
  get_takings: {
    description: "Get what each vet has charged.",
    sql: `SELECT vets.name, SUM(l.price) AS takings FROM visits v JOIN vets ON vets.id = v.vet_id JOIN visit_lines l ON l.visit_id = v.id
      WHERE l.price >= :least AND (:vet IS NULL OR vets.name = :vet) AND vets.name <> ':least' GROUP BY vets.name ORDER BY vets.name;`,
    arguments: { least: { type: "integer", default: 0 }, vet: { type: "string" } },
  },
};

/** Tests reads and writes through the account that the project's grants.sql creates. */
export async function describeTableTools(engine: DatabaseEngine): Promise<void> {
  const { database, project, server } = await createDatabaseFixture(
    engine,
    "clinic",
    [buildClinicSchema(engine), CLINIC_DATA],
    {
      queries: NAMED_QUERIES,
    },
  );
  const queryFieldValues = async (sql: string, field = "id") => getFieldValues(await database.query(sql), field);
  const findIds = async (tool: string, args: object) => getFieldValues(await fetchAllItems(server, tool, args));

  describe("reads", () => {
    test("gets a row with its parent, children and peers", async () => {
      const { data, included: relations } = await server.callExpectingSuccess("get_pet", {
        id: 1,
        include: ["owner", "visits", "diets"],
      });
      expect(data).toEqual({
        id: 1,
        owner_id: 2,
        name: "Pet 1",
        species: "cat",
        is_insured: false,
        born_on: "2020-02-15",
        grams: 4,
      });
      expect(relations.owner.data).toMatchObject({ first_name: "Émile" });
      expect(getFieldValues(relations.visits.items)).toEqual(["1", "2"]);
      expect(getFieldValues(relations.diets.items, "name")).toEqual(["Fish", "Light"]);
    });

    test("returns null for a null foreign key, and continues a long include through its search tool", async () => {
      expect((await server.callExpectingSuccess("get_visit", { id: 2, include: ["vet"] })).included.vet).toEqual({
        data: null,
      });
      const { pets } = (await server.callExpectingSuccess("get_owner", { id: 1, include: ["pets"] })).included;
      const nextPage = await server.callExpectingSuccess(pets.continue_with, { owner_id: 1, cursor: pets.next_cursor });
      expect(getFieldValues([...pets.items, ...nextPage.items])).toEqual(
        await queryFieldValues("SELECT id FROM pets WHERE owner_id = 1 ORDER BY id"),
      );
    });

    test("reports a missing row, including for an out-of-range key", async () => {
      for (const id of [999, "99999999999"])
        expect((await server.callExpectingError("get_pet", { id })).error).toMatch(/No row of pets has this id/);
    });

    test.each([
      [{ species: "cat", is_insured: true }, "species = 'cat' AND is_insured"],
      [{ born_on_from: "2020-03-15", born_on_to: "2020-05-15" }, "born_on BETWEEN '2020-03-15' AND '2020-05-15'"],
      [{ diet_id: 2 }, "id IN (1, 7)"],
      [{ diet_name: "fish", species: null }, "id IN (1, 7)"],
      [{ query: "11 pET" }, "name LIKE '%11%'"],
      [{ where: { grams: null, species: ["dog", "hare"] } }, "grams IS NULL AND species <> 'cat'"],
      [
        { where: { grams: { ne: 4 }, id: { gt: 10, lte: 40 } } },
        "(grams <> 4 OR grams IS NULL) AND id > 10 AND id <= 40",
      ],
      [
        { where: { grams: { not_in: [1, 2, null] }, name: { contains: "T 2" } } },
        "grams NOT IN (1, 2) AND name LIKE 'Pet 2%'",
      ],
    ])("filters by %j", async (args, condition) => {
      const expected = await queryFieldValues(`SELECT id FROM pets WHERE ${condition} ORDER BY id`);
      expect(expected).not.toEqual([]);
      expect(await findIds("search_pets", args)).toEqual(expected);
    });

    test("a date filter matches every time on that date", async () => {
      expect(await findIds("search_visits", { seen_at_to: "2024-01-31" })).toEqual(["1"]);
      expect(await findIds("search_visits", { where: { seen_at: "2024-02-10" } })).toEqual(["3"]);
      expect(await findIds("search_visits", { seen_at_from: "2024-01-31T23:45" })).toEqual(["2", "3"]);
    });

    test("matches text case-insensitively and treats wildcards as literals", async () => {
      expect(await findIds("search_owners", { query: "émile ørsted" })).toEqual(["2"]);
      for (const query of ["%", "_"]) expect(await findIds("search_owners", { query })).toEqual(["5"]);
      for (const query of ["*", "?", "[a-z]", "\\", "!", "' OR 1=1 --"])
        expect(await findIds("search_owners", { query })).toEqual([]);
    });

    test.each([
      [{ where: { grams: "heavy" } }, /where.grams must be an integer/],
      [{ where: { gram: 1 } }, /not a column of pets. Did you mean grams/],
      [{ where: { grams: { over: 1 } } }, /only these comparisons/],
      [{ where: { species: "newt" } }, /one of: dog, cat, hare/],
      [{ born_on_from: "2021-02-30" }, /born_on_from must be a date/],
      [{ sort: "id; DROP TABLE pets" }, /sort is not one of/],
      [{ cursor: "nonsense" }, /cursor/],
    ])("rejects %j", async (args, expectedError) => {
      expect((await server.callExpectingError("search_pets", args)).error).toMatch(expectedError);
    });

    test("paginates every sort order without gaps or duplicates, with nulls last", async () => {
      const paginationArgs = fc.record({
        sort: fc.constantFrom("id", "grams", "born_on", "species", "is_insured", "name"),
        descending: fc.boolean(),
        limit: fc.integer({ min: 7, max: 60 }),
      });
      const sqlOrderProperty = fc.asyncProperty(paginationArgs, async (args) => {
        const direction = args.descending ? "DESC" : "";
        const orderByClause = `${args.sort} IS NULL, ${args.sort} ${direction}, id ${direction}`;
        expect(await findIds("search_pets", { ...args })).toEqual(
          await queryFieldValues(`SELECT id FROM pets ORDER BY ${orderByClause}`),
        );
      });
      await fc.assert(sqlOrderProperty, FUZZ_OPTIONS);
    });

    test("a cursor survives deletion of earlier rows and is rejected for a different sort order", async () => {
      database.run("INSERT INTO diets VALUES (-1, 'Passing')");
      const { next_cursor: cursor } = await server.callExpectingSuccess("search_diets", { limit: 2 });
      database.run("DELETE FROM diets WHERE id = -1");
      expect(getFieldValues((await server.callExpectingSuccess("search_diets", { cursor })).items)).toEqual(["2", "3"]);
      expect((await server.callExpectingError("search_diets", { cursor, sort: "name" })).error).toMatch(
        /other arguments/,
      );
    });

    test("paginates views and tables without a primary key", async () => {
      const remarks = await fetchAllItems(server, "search_remarks", { limit: 9, sort: "stars" });
      expect(getFieldValues(remarks, "body")).toEqual(
        await queryFieldValues("SELECT body FROM remarks ORDER BY stars, body", "body"),
      );
      expect(
        (await server.callExpectingSuccess("search_pet_counts", { where: { pets: { gte: 40 }, last_name: "Quill" } }))
          .items,
      ).toEqual([{ last_name: "Quill", pets: 40 }]);
    });

    test("computes counts and sums, overall and by group", async () => {
      expect((await server.callExpectingSuccess("count_pets", { species: "cat" })).items).toEqual([{ count: 40 }]);
      const groups = await fetchAllItems(server, "count_pets", {
        group_by: ["species", "is_insured"],
        sum: ["grams"],
        max: ["born_on"],
        limit: 4,
      });
      const expected = await database.query(
        "SELECT species, COUNT(*) AS n, SUM(grams) AS grams, MAX(born_on) AS latest FROM pets GROUP BY species, is_insured ORDER BY 3 DESC, species, is_insured",
      );
      expect(groups.map((group) => [group.species, `${group.count}`, `${group.sum_grams}`, group.max_born_on])).toEqual(
        expected.map(Object.values),
      );
      expect((await server.callExpectingSuccess("count_visits", { group_by: ["seen_at:month"] })).items).toEqual([
        { seen_at_month: "2024-01", count: 1 },
        { seen_at_month: "2024-02", count: 2 },
      ]);
      expect(
        getFieldValues(
          (await server.callExpectingSuccess("count_visits", { group_by: ["vet_id"], sort: "vet_id" })).items,
          "vet_id",
        ),
      ).toEqual(["1", "2", null]);
    });

    test("looks up a row by name, and returns candidates unless there is one exact match", async () => {
      expect((await server.callExpectingSuccess("get_owner", { owner_name: "ada quill" })).data.id).toBe(1);
      expect((await server.callExpectingSuccess("get_pet", { pet_name: "Pet 1" })).data.id).toBe(1);
      expect(
        getFieldValues((await server.callExpectingError("get_owner", { owner_name: "Sam Twin" })).candidates),
      ).toEqual(["3", "4"]);
      expect(
        getFieldValues((await server.callExpectingError("get_owner", { owner_name: "Quill" })).candidates),
      ).toEqual(["1"]);
      expect((await server.callExpectingError("get_owner")).error).toMatch(/one of: id; owner_name/);
    });

    test("describes tables through a tool and a resource, and generates no tools for a join table", async () => {
      const [pets] = (await server.callExpectingSuccess("describe_tables", { tables: ["pets"] })).items;
      expect(pets).toMatchObject({ key: ["id"], references: ["owner_id -> owners(id)"] });
      const [{ text }] = (await server.client.readResource({ uri: "clinic://schema" })).contents;
      expect(getFieldValues(JSON.parse(text).items, "table")).toContain("pet_diets");
      expect(server.tools.filter(({ operations }) => operations[0]?.endsWith("pet_diets"))).toEqual([]);
      expect(server.getTool("get_pet").operations).toEqual([
        "SELECT pets",
        "SELECT owners",
        "SELECT diets",
        "SELECT visits",
      ]);
    });

    test("runs a configured query with typed arguments", async () => {
      const getTakings = async (args: object) =>
        (await server.callExpectingSuccess("get_takings", args)).items.map((row) => `${row.name} ${row.takings}`);
      expect(await getTakings({})).toEqual(["Moss 45", "Reed 42"]);
      expect(await getTakings({ least: 20, vet: "Reed" })).toEqual(["Reed 30"]);
      expect((await server.callExpectingError("get_takings", { least: "1 OR 1" })).error).toMatch(
        /least must be integer/,
      );
    });
  });

  describe("values", () => {
    test("round-trip exactly, including keys beyond the safe integer range", async () => {
      const row = {
        id: "9007199254740993",
        reading: "12345678901234567890.0123456789",
        taken_on: "2024-03-31",
        taken_at: "2024-03-31 02:30:00.123456",
        details: { list: [1, "two", null], nested: { ok: true } },
        scan: Buffer.from([0, 255, 39, 92]).toString("base64"),
        order: -7,
      };
      await server.callExpectingSuccess("create_lab_sample", { id: "9007199254740992" });
      expect((await server.callExpectingSuccess("create_lab_sample", row)).data).toEqual({
        ...row,
        [SPECIAL_CHARS_COLUMN]: null,
      });
      expect((await server.callExpectingSuccess("get_lab_sample", { id: row.id })).data).toMatchObject(row);
      expect(await findIds("search_lab_samples", { where: { id: [row.id, 5] } })).toEqual([row.id]);
      expect(await findIds("search_lab_samples", { limit: 1 })).toEqual(["9007199254740992", row.id]);
      expect(await findIds("search_lab_samples", { where: { reading: "12345678901234567890.0123456788" } })).toEqual(
        [],
      );
      await server.callExpectingSuccess("update_lab_sample", { id: row.id, details: '{"big":9007199254740993}' });
      expect((await server.callExpectingSuccess("get_lab_sample", { id: row.id })).data.details).toEqual({
        big: "9007199254740993",
      });
      expect((await server.callExpectingSuccess("get_lab_sample", { id: "9007199254740992" })).data.details).toBe(null);
      expect(
        (await server.callExpectingError("update_lab_sample", { id: row.id, taken_at: "2024-01-01T10:00+02:00" }))
          .error,
      ).toMatch(/without a time zone/);
    });

    test("round-trip as text when they contain SQL metacharacters", async () => {
      await server.callExpectingSuccess("create_lab_sample", { id: 1 });
      const textArbitrary = fc.string({
        unit: fc.constantFrom(..."'\"`\\%_;?$1:-#/*\n é😀a"),
        minLength: 1,
        maxLength: 20,
      });
      const roundTripProperty = fc.asyncProperty(textArbitrary, async (text) => {
        expect(
          (await server.callExpectingSuccess("update_lab_sample", { id: 1, it_s_odd: text })).data[
            SPECIAL_CHARS_COLUMN
          ],
        ).toBe(text);
        expect(
          await findIds("search_lab_samples", { where: { [SPECIAL_CHARS_COLUMN]: { eq: text, contains: text } } }),
        ).toEqual(["1"]);
      });
      await fc.assert(roundTripProperty, FUZZ_OPTIONS);
    });
  });

  describe("writes", () => {
    const visit = { pet_name: "Pet 9", seen_at: "2024-05-05 10:00" };
    const visitLines = [
      { line_no: 1, price: 8 },
      { line_no: 2, price: 5 },
    ];

    test("creates a parent and its line items atomically", async () => {
      const { data } = await server.callExpectingSuccess("create_visit", { ...visit, lines: visitLines });
      expect(data).toMatchObject({ pet_id: 9, lines: [{ visit_id: data.id, doubled: 16 }, { doubled: 10 }] });
      expect(
        await queryFieldValues(`SELECT price FROM visit_lines WHERE visit_id = ${data.id} ORDER BY line_no`, "price"),
      ).toEqual(["8", "5"]);
      const errorResult = await server.callExpectingError("create_visit", {
        ...visit,
        lines: [visitLines[0], { line_no: 2, price: -1 }],
      });
      expect(errorResult).toMatchObject({
        error: expect.stringMatching(/check constraint.*Nothing was changed/),
        row: "lines.1",
      });
      expect(await queryFieldValues("SELECT id FROM visits WHERE pet_id = 9")).toEqual([`${data.id}`]);
    });

    test("updates only the specified fields and relations of one row", async () => {
      const otherRowsQuery = "SELECT * FROM pets WHERE id <> 2 ORDER BY id";
      const initialRows = await database.query(otherRowsQuery);
      const { data } = await server.callExpectingSuccess("update_pet", {
        id: 2,
        grams: null,
        is_insured: false,
        add_diets: [{ diet_id: 3 }],
        remove_diets: [{ diet_id: 1 }],
      });
      expect(data).toMatchObject({ name: "Pet 2", grams: null, is_insured: false });
      expect(await database.query(otherRowsQuery)).toEqual(initialRows);
      expect(await queryFieldValues("SELECT diet_id FROM pet_diets WHERE pet_id = 2", "diet_id")).toEqual(["3"]);
      expect((await server.callExpectingError("update_pet", { id: 2 })).error).toMatch(/at least one field to update/);
      expect((await server.callExpectingError("update_pet", { id: 999, grams: 1 })).error).toMatch(/No row/);
      expect((await server.callExpectingError("update_pet", { pet_name: "pet 2", grams: 1 })).error).toMatch(
        /No item exactly matches/,
      );
    });

    test("reports which constraint a write violated", async () => {
      const conflictResult = await server.callExpectingError("update_owner", { id: 2, email: "ada@example.com" });
      expect(conflictResult).toMatchObject({ error: expect.stringMatching(/Duplicate email/), existing: { id: 1 } });
      expect((await server.callExpectingError("create_visit", { ...visit, vet_id: 77 })).error).toMatch(
        /^vet_id matches no row of vets/,
      );
      expect(
        (await server.callExpectingError("create_pet", { owner_id: 1, name: "Bo", diets: [{ diet_id: 77 }] })).error,
      ).toMatch(/^diets.0.diet_id matches no row of diets/);
      expect((await server.callExpectingError("update_vet", { id: 1, salary: -1 })).rules).toEqual([
        expect.stringMatching(/salary.? > 0/),
      ]);
    });

    test("deletes a single row and never cascades", async () => {
      const errorResult = await server.callExpectingError("delete_visit", { id: 1 });
      expect(errorResult.referred_to_by).toEqual([{ table: "visit_lines", columns: ["visit_id"], rows: 2 }]);
      expect(
        (await server.callExpectingSuccess("delete_visit_line", { visit_id: 1, line_no: 2 })).data.deleted.price,
      ).toBe(12);
      expect(await queryFieldValues("SELECT line_no FROM visit_lines WHERE visit_id = 1", "line_no")).toEqual(["1"]);
    });

    test("requires write access to update and all access to delete", async () => {
      const [readOnlyServer, readWriteServer] = await Promise.all(
        ["read", "write"].map((accessLevel) =>
          startDatabaseMcpServer(project, database.url, { MCP_ACCESS: accessLevel }),
        ),
      );
      expect((await readOnlyServer.callExpectingError("update_pet", { id: 3, grams: 1 })).error).toMatch(
        /MCP_ACCESS=write/,
      );
      expect((await readWriteServer.callExpectingError("delete_visit", { id: 2 })).error).toMatch(/MCP_ACCESS=all/);
    });

    test("handles concurrent calls", async () => {
      const ids = Array.from({ length: 30 }, (_, index) => 50 + index);
      await Promise.all(ids.map((id) => server.callExpectingSuccess("update_pet", { id, grams: id })));
      expect(await queryFieldValues("SELECT id FROM pets WHERE grams = id AND id >= 50 ORDER BY id")).toEqual(
        ids.map(String),
      );
    });
  });

  await describeAdHocQueries(engine, database, project);
}
