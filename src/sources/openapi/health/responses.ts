import { deduplicate, isJsonObject, type Json, type JsonObject } from "../../../json/values.js";
import { RESULT_STATUS_FIELD_PATTERN } from "../../../language/output-names.js";
import type { HealthCheckResult, HealthIssue } from "../../../model/health.js";
import type { Definitions } from "../../../model/schema.js";
import { formatProbeResult, type ProbeResult, type ProbeRun } from "./prober.js";
import type { ApiTarget } from "./probes.js";
import { findSchemaMismatches, hasRootMismatch, type SchemaMismatch } from "./schema-mismatches.js";

/** Returns undefined if the operation has no JSON response schema or the response has no body. */
function findResponseMismatches({ probe, reply }: ProbeResult, definitions: Definitions): SchemaMismatch[] | undefined {
  const { kind, schema } = probe.catalogOperation.output;
  if (kind !== "json" || !schema || reply?.body === undefined) return undefined;
  const bodyMismatches = findSchemaMismatches(reply.body, schema, definitions);
  // The spec may omit an envelope that mcpgen.yaml configures.
  const shouldUsePayload =
    hasRootMismatch(bodyMismatches) && reply.payload !== undefined && reply.payload !== reply.body;
  return shouldUsePayload ? findSchemaMismatches(reply.payload as Json, schema, definitions) : bodyMismatches;
}

/** Returns true if the probe succeeded and the response has no root-level schema mismatch. */
export function matchesSpec(result: ProbeResult, definitions: Definitions): boolean {
  return result.outcome === "success" && !hasRootMismatch(findResponseMismatches(result, definitions) ?? []);
}

export function checkResponses({ prober: { target }, results }: ProbeRun, report: HealthCheckResult): void {
  report.issues.push(...findMissingOperations(results, target), ...findSchemaIssues(results, target));
  const matchingResults = results.filter(
    (result) => findResponseMismatches(result, target.catalog.definitions)?.length === 0,
  );
  if (matchingResults.length > 0)
    report.passed.push(
      `Responses match the spec: ${matchingResults.map(({ probe }) => probe.catalogOperation.id).join(", ")}.`,
    );
  const uncheckedResults = results.filter(({ outcome }) => outcome !== "success" && outcome !== "notFound");
  if (uncheckedResults.length > 0)
    report.notes.push(`Not compared with the spec: ${uncheckedResults.map(formatProbeResult).join("; ")}.`);
}

function findMissingOperations(results: ProbeResult[], { name, config }: ApiTarget): HealthIssue[] {
  const notFoundResults = results.filter(({ outcome }) => outcome === "notFound");
  if (notFoundResults.length === 0) return [];
  const excludePatterns = [...(config.exclude ?? []), ...notFoundResults.map(({ probe }) => probe.catalogOperation.id)];
  return [
    {
      kind: "response",
      message: `Some operations of the source ${name} were not found, or are unavailable with these credentials.`,
      details: notFoundResults.map(formatProbeResult),
      changes: [{ setting: ["sources", name, "exclude"], value: excludePatterns }],
    },
  ];
}

function findSchemaIssues(results: ProbeResult[], { name, catalog: { definitions } }: ApiTarget): HealthIssue[] {
  const comparisons = results.flatMap((result) => {
    const mismatches = findResponseMismatches(result, definitions);
    return mismatches ? { result, mismatches } : [];
  });
  const failedComparisons = comparisons.filter(({ mismatches }) => mismatches.length > 0);
  if (failedComparisons.length === 0) return [];
  const envelopes = deduplicate(
    failedComparisons.map(({ result }) => JSON.stringify(detectEnvelope(result, definitions))),
  );
  const [envelope] = envelopes;
  if (envelope && envelopes.length === 1 && failedComparisons.length * 2 > comparisons.length) {
    return [
      {
        kind: "response",
        message: "The API wraps responses in an envelope that the spec does not declare.",
        changes: [{ setting: ["sources", name, "envelope"], value: JSON.parse(envelope) }],
      },
    ];
  }
  const details = failedComparisons.flatMap(({ result, mismatches }) =>
    mismatches.map(({ path, message }) => `${result.probe.catalogOperation.id}: ${path || "the response"} ${message}`),
  );
  return [
    {
      kind: "response",
      message: "Responses differ from the spec. Set spec to the deployed API version, or correct it with an overlay.",
      details: deduplicate(details),
      changes: [{ setting: ["sources", name, "spec"], value: "<spec>" }],
    },
  ];
}

/** Returns an `envelope` setting if one field of the response body matches the response schema. */
export function detectEnvelope({ probe, reply }: ProbeResult, definitions: Definitions): JsonObject | undefined {
  const { schema } = probe.catalogOperation.output;
  const body = reply?.body;
  if (!schema || !isJsonObject(body) || !hasRootMismatch(findSchemaMismatches(body, schema, definitions)))
    return undefined;
  const members = Object.entries(body).filter(([key]) => /^[A-Za-z_]{1,20}$/.test(key));
  const [dataField] =
    members.find(
      ([, value]) =>
        typeof value === "object" &&
        value !== null &&
        !hasRootMismatch(findSchemaMismatches(value, schema, definitions)),
    ) ?? [];
  const [field = "error", successValue = null] =
    members.find(
      ([key, value]) =>
        RESULT_STATUS_FIELD_PATTERN.test(key) && /^\w{1,7}$/.test(String(value)) && typeof value !== "object",
    ) ?? [];
  return dataField === undefined ? undefined : { field, success: [successValue], data: dataField };
}
