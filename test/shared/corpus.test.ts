import { expect, test } from "vitest";
import { checkSpec } from "../corpus/check.ts";
import { listSpecNames } from "../corpus/specs.ts";

/** Covers RPC targets, custom methods after a colon, deep paths, a small API and API keys as parameters. */
const SAMPLE_SPEC_NAMES = [
  "amazonaws.com/datasync",
  "googleapis.com/cloudshell",
  "azure.com/authorization",
  "twilio.com/twilio_lookups_v2",
  "envoice.in",
];

test("the corpus contains all specs", { timeout: 600_000 }, () => {
  expect(listSpecNames()).toHaveLength(2639);
});

test.each(SAMPLE_SPEC_NAMES)("%s generates a server whose requests an independent validator accepts", async (name) => {
  const result = await checkSpec(name, { shouldCheckTypes: name === SAMPLE_SPEC_NAMES[0] });
  expect(result).toMatchObject({ failures: [], rejected: [], unsent: [], accepted: result.operations });
});
