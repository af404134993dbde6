import { expect, test } from "vitest";
import { selectSummaryFields } from "../../src/schema/summary-fields.ts";
import { createObjectSchema, integerSchema, stringSchema } from "../support/spec.ts";

test("counts, nested records and nested text take precedence over secondary timestamps", () => {
  const timestamps = Array.from({ length: 20 }, (_, index) => [`stage${index}_at`, stringSchema]);
  const itemSchema = createObjectSchema({
    id: integerSchema,
    ...Object.fromEntries(timestamps),
    likes: integerSchema,
    radius: integerSchema,
    shelf: createObjectSchema({ id: integerSchema, name: stringSchema }),
    note: createObjectSchema({ text: stringSchema }),
    box: createObjectSchema({ width: integerSchema }),
  });
  const fields = selectSummaryFields(itemSchema, {}).filter((field) => !field.endsWith("_at"));
  expect(fields).toEqual(["id", "note.text", "shelf.name", "likes"]);
});
