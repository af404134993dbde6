import { expect, test } from "vitest";
import type { TestServer } from "../../support/client.ts";
import type { TestDatabase } from "./engines.ts";
import { fetchAllItems, getFieldValues } from "./project.ts";

/** Tests shared by Sakila (MySQL) and its PostgreSQL port, Pagila. */
export function testRentalQueries(server: TestServer, database: TestDatabase): void {
  const queryDirectly = async (sql: string) => (await database.query(sql)).map((row) => Object.values(row).join(" "));

  test("filters films by actor name, rating and length", async () => {
    const films = await fetchAllItems(server, "search_films", {
      actor_name: "nick wahlberg",
      rating: "PG",
      where: { length: { gte: 90 } },
      sort: "length",
    });
    const expected = await queryDirectly(
      "SELECT title FROM film JOIN film_actor USING (film_id) WHERE actor_id = 2 AND rating = 'PG' AND length >= 90 ORDER BY length, film_id",
    );
    expect([expected.length > 0, getFieldValues(films, "title")]).toEqual([true, expected]);
  });

  test("gets a film by title with its actors and language", async () => {
    const { data, included: relations } = await server.callExpectingSuccess("get_film", {
      film_title: "Academy Dinosaur",
      include: ["actors", "language", "original_language"],
    });
    expect([data.rental_rate, relations.language.data.name.trim(), relations.original_language.data]).toEqual([
      "0.99",
      "English",
      null,
    ]);
    expect(getFieldValues(relations.actors.items, "actor_id")).toEqual(
      await queryDirectly("SELECT actor_id FROM film_actor WHERE film_id = 1 ORDER BY 1"),
    );
  });

  test("sums payments by customer without precision loss", async () => {
    const { items } = await server.callExpectingSuccess("count_payments", {
      group_by: ["customer_id"],
      sum: ["amount"],
      limit: 10,
    });
    const expected = await queryDirectly(
      "SELECT customer_id, COUNT(*), SUM(amount) FROM payment GROUP BY 1 ORDER BY 3 DESC, 1 LIMIT 10",
    );
    expect(items.map((group) => Object.values(group).join(" "))).toEqual(expected);
  });

  test("hides staff.password and keeps query_database enabled", async () => {
    expect(Object.keys((await server.callExpectingSuccess("get_staff", { staff_id: 1 })).data)).not.toContain(
      "password",
    );
    await server.callExpectingError("query_database", { sql: "SELECT password FROM staff" });
    const sql = "SELECT COUNT(*) AS late FROM rental WHERE return_date IS NULL";
    expect(getFieldValues((await server.callExpectingSuccess("query_database", { sql })).data.rows, "late")).toEqual(
      await queryDirectly(sql),
    );
  });

  test("calls a stored function listed in functions", async () => {
    const { items } = await server.callExpectingSuccess("call_inventory_in_stock", { p_inventory_id: 6 });
    expect(items.map(({ result }) => Boolean(result))).toEqual([false]);
  });
}
