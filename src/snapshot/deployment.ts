import { deduplicate, getOwnProperty, omitIfEmpty } from "../json/values.js";
import type { CallerRules } from "../model/identity.js";
import type { Plan, PlannedOperation, PlannedSource } from "../model/plan.js";
import type { Tool } from "../model/tool.js";
import { isEffectAllowed } from "../plan/access.js";
import { getPlugin } from "../sources/registry.js";
import { hashTexts } from "./entries.js";
import { removeParameterNames } from "./path-template.js";
import type { ToolSnapshot } from "./types.js";

// These texts are stored and compared, so rewording one makes `diff` report a change.

/** Describes the destination of a tool's calls and the restrictions of its sources. */
export function describeDeployment(
  tool: Tool,
  { sources, sourceAccess }: Plan,
  isAuthRequired: boolean,
): Pick<ToolSnapshot, "accessLimit" | "callerRules" | "hosts" | "credentials" | "urlHash"> {
  const calls = tool.steps.map((step) => {
    const sourceName = step.source ?? tool.source;
    const { connection, operations } = sources.find(({ name }) => name === sourceName) as PlannedSource;
    const operation = operations[step.operation] as PlannedOperation;
    const target = getPlugin(connection).describeTarget(operation, connection);
    return {
      ...target,
      step,
      maxAccess: getOwnProperty(sourceAccess, sourceName) ?? "all",
      callerRules: connection.caller ? describeCallerRules(connection.caller, operation, target.table) : [],
    };
  });
  const mainCalls = calls.filter(({ step }) => step.source || !step.match);
  const credentials = mainCalls.flatMap(({ step, credentials: texts }) =>
    isAuthRequired && !step.source ? texts : texts.map((text) => `${text}, if it is set`),
  );
  return {
    accessLimit: calls.find(({ step, maxAccess }) => !isEffectAllowed(maxAccess, step.effect ?? tool.effect))
      ?.maxAccess,
    callerRules: omitIfEmpty(deduplicate(calls.flatMap(({ callerRules }) => callerRules)).sort()),
    hosts: deduplicate(mainCalls.map(({ host }) => host)).sort(),
    credentials: deduplicate(credentials).sort(),
    urlHash: hashTexts(mainCalls.flatMap(({ step, url }) => (url && !step.source ? removeParameterNames(url) : []))),
  };
}

function describeCallerRules(
  { headers, settings, role, exchange, owners }: CallerRules,
  operation: PlannedOperation,
  table = "",
): string[] {
  const { columns, parents = [] } = getOwnProperty(owners, table) ?? {};
  const describeClaims = (kind: string, claims: Record<string, string> = {}): string[] =>
    Object.entries(claims).map(([name, claim]) => `the ${kind} ${name} is the claim ${claim}`);
  return [
    ...(operation.injectedInputs?.claims ?? []).map(
      ({ path, claim }) => `the input ${path.at(-1)} is the claim ${claim}`,
    ),
    ...describeClaims("column", columns),
    ...parents.map((parent) => `rows belong to the caller's ${parent.table}`),
    ...describeClaims("header", headers),
    ...describeClaims("setting", settings),
    ...(role ? [`the database role is the claim ${role}`] : []),
    ...(exchange ? [`the caller's token is exchanged (${Object.values(exchange).sort().join(", ")})`] : []),
  ];
}
