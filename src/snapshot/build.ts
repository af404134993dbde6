import type { CurationConfig } from "../config/schema.js";
import { deduplicate, getOwnProperty, mapValues, omitIfEmpty } from "../json/values.js";
import type { Operation } from "../model/catalog.js";
import type { Plan, PlannedSource } from "../model/plan.js";
import type { Definitions, Schema } from "../model/schema.js";
import type { Step, Tool } from "../model/tool.js";
import { listArgumentUsages } from "../plan/argument-usages.js";
import { createToolRoleLookup, ToolRegistry } from "../runtime/index.js";
import { getPrimaryVariant } from "../schema/variants.js";
import { type BehaviorContext, describeBehavior } from "./behavior.js";
import { describeDeployment } from "./deployment.js";
import { hashEntries } from "./entries.js";
import { SchemaEntryWriter } from "./schema-entries.js";
import {
  buildArguments,
  findFlattenedUnions,
  getResultSchema,
  normalizeSchema,
  type SourceOperation,
} from "./schemas.js";
import { listEndpoints } from "./steps.js";
import { createToolEntries, type EntryContext } from "./tool-entries.js";
import type { SchemaTable, ServerSnapshot, ToolSnapshot } from "./types.js";

interface SnapshotContext extends BehaviorContext, Pick<ServerSnapshot, "variables"> {
  config: CurationConfig;
  /** Maps a tool's name to its generated name, which is stable when mcpgen.yaml renames the tool. */
  keysByToolName: ReadonlyMap<string, string>;
}

interface SourceIndex {
  source: PlannedSource;
  catalogOperations: Map<string, Operation>;
  outputDefinitions: Definitions;
  writers: EntryContext["writers"];
}

interface ToolContext extends SnapshotContext, Pick<EntryContext, "getToolKey"> {
  plan: Plan;
  sourceIndexes: Record<string, SourceIndex>;
  listedNames: ReadonlySet<string>;
  listToolRoles(toolName: string): string[];
}

export function buildSnapshot(plan: Plan, context: SnapshotContext): ServerSnapshot {
  const { sources, tools, skipped: _skipped, ...profile } = plan;
  const schemaTable: SchemaTable = {};
  const sourceIndexes = Object.fromEntries(
    sources.map((source) => [source.name, indexSource(source, context, schemaTable)]),
  );
  const toolContext: ToolContext = {
    ...context,
    plan,
    sourceIndexes,
    listedNames: new Set(new ToolRegistry(plan, [], { access: plan.access }).listedTools.map(({ name }) => name)),
    listToolRoles: createToolRoleLookup(plan),
    getToolKey: (name) => context.keysByToolName.get(name) ?? name,
  };
  return {
    profile,
    variables: context.variables,
    tools: Object.fromEntries(
      tools.map((tool) => [toolContext.getToolKey(tool.name), buildToolSnapshot(tool, toolContext)]),
    ),
    inputDefinitions: mapValues(sourceIndexes, ({ source }) => mapValues(source.definitions, normalizeSchema)),
    outputDefinitions: mapValues(sourceIndexes, ({ outputDefinitions }) => outputDefinitions),
    schemaTable,
  };
}

function indexSource(source: PlannedSource, { getCatalog }: SnapshotContext, schemaTable: SchemaTable): SourceIndex {
  const outputDefinitions = mapValues(source.outputDefinitions, normalizeSchema);
  return {
    source,
    catalogOperations: new Map(getCatalog(source.name)?.operations.map((operation) => [operation.id, operation])),
    outputDefinitions,
    writers: {
      result: new SchemaEntryWriter(schemaTable, outputDefinitions, "result"),
      input: new SchemaEntryWriter(schemaTable, source.definitions, "input"),
      documented: new SchemaEntryWriter(schemaTable, source.definitions, "documented"),
    },
  };
}

function buildToolSnapshot(tool: Tool, context: ToolContext): ToolSnapshot {
  const { plan, config, sourceIndexes, getToolKey } = context;
  const { source, writers } = sourceIndexes[tool.source] as SourceIndex;
  const getCatalogOperation = (step: Step): Operation =>
    sourceIndexes[step.source ?? tool.source]?.catalogOperations.get(step.operation) as Operation;
  const getOperation = ({ operation }: Step): SourceOperation => source.operations[operation] as SourceOperation;
  const key = getToolKey(tool.name);
  const toolConfig = getOwnProperty(config.tools, key);
  const ownSteps = tool.steps.filter((step) => !step.match && !step.source);
  const ownOperations = ownSteps.map(getCatalogOperation);
  const usagesByName = Map.groupBy(listArgumentUsages(tool, source), ({ name }) => name);
  const exactSchemas = [...usagesByName].flatMap(([name, usages]): [string, Schema][] => {
    const anyOf = deduplicate(usages.flatMap(({ schema }) => schema ?? []));
    return anyOf.length > 0 ? [[name, { anyOf }]] : [];
  });
  const isAuthRequired = ownOperations.some(({ requiresAuth }) => requiresAuth);

  const snapshot: Omit<ToolSnapshot, "entries" | "fingerprint"> = {
    tool,
    config: toolConfig,
    compositionKind: getOwnProperty(config.groups, key) ? "group" : tool.isWorkflow ? "workflow" : undefined,
    isListed: context.listedNames.has(tool.name),
    roles: plan.team?.roles && context.listToolRoles(tool.name),
    ...describeDeployment(tool, plan, isAuthRequired),
    endpoints: listEndpoints(tool.steps, getCatalogOperation),
    deprecatedOperations: omitIfEmpty(ownOperations.filter(({ deprecated }) => deprecated).map(({ id }) => id)),
    arguments: buildArguments(tool, usagesByName),
    undocumentedArguments: omitIfEmpty(
      exactSchemas.flatMap(([name, schema]) => (getPrimaryVariant(schema, source.definitions).description ? [] : name)),
    ),
    flattenedUnions: omitIfEmpty(
      ownSteps.flatMap((step) => (step.include === undefined ? findFlattenedUnions(step, source) : [])),
    ),
    results: Object.fromEntries([
      ...ownSteps.map((step) => [step.operation, getResultSchema(getOperation(step), source.outputDefinitions)]),
      // The other source's own tools report its schema changes.
      ...tool.steps.flatMap((step) => (step.source ? [[`${step.source}: ${step.operation}`, {}]] : [])),
    ]),
    hiddenFields: omitIfEmpty(
      deduplicate([source, ...ownSteps.map(getOperation)].flatMap(({ visibility }) => visibility?.hide ?? [])),
    ),
  };
  const overriddenArguments = [getOwnProperty(config.sources, tool.source), toolConfig].flatMap((scopeConfig) =>
    Object.entries(scopeConfig?.arguments ?? {}).flatMap(([argument, { name = argument, description }]) =>
      description === undefined ? [] : [name],
    ),
  );
  const entries = {
    ...createToolEntries(snapshot, { exactSchemas, overriddenArguments, writers, getToolKey }),
    ...describeBehavior(tool, context),
  };
  return { ...snapshot, entries, fingerprint: hashEntries(entries) };
}
