import { isDeepStrictEqual } from "node:util";
import { getOwnProperty } from "../../json/values.js";
import { readFormat1Sources } from "../../project/format1-server.js";
import type { Lock } from "../../project/lock.js";
import { hashConfig } from "../../project/lock.js";
import { readVerifiedSnapshot } from "../../project/snapshot-file.js";
import type { BehaviorContext } from "../../snapshot/behavior.js";
import { migrateApprovals } from "../../snapshot/migration.js";
import type { GenerationPlan } from "./plan-generation.js";
import { createBehaviorContext } from "./snapshot.js";

/** Returns the stored approvals, migrated to the current lockfile format. */
export function getCurrentApprovals(generationPlan: GenerationPlan): Lock["approvals"] {
  const { directory, lock, config, sources } = generationPlan;
  const snapshot = lock?.format === 1 && lock.approvals ? readVerifiedSnapshot(directory, lock) : undefined;
  if (!lock?.approvals || !snapshot) return lock?.approvals;
  const currentContext = createBehaviorContext(generationPlan, sources);
  const previousSources = readFormat1Sources(directory, lock);
  const hasConfigChanged = hashConfig(config) !== lock.settings;
  const getCurrentName = (previousName: string): string =>
    sources.find(({ configKey }) => configKey === previousName)?.catalog.name ?? previousName;
  const getConventions: BehaviorContext["getConventions"] = (previousName, operation) => {
    const name = getCurrentName(previousName);
    const previousOperation = getOwnProperty(getOwnProperty(previousSources, previousName)?.operations, operation);
    const currentOperation = getOwnProperty(getOwnProperty(currentContext.sources, name)?.operations, operation);
    // The previous mcpgen.yaml is not stored. If a value differs after a config edit, a setting may have been removed.
    const markIfChanged = (a: unknown, b: unknown): false | undefined =>
      hasConfigChanged && !isDeepStrictEqual(a, b) ? false : undefined;
    const {
      envelope = markIfChanged(previousOperation?.envelope, currentOperation?.envelope),
      paging = markIfChanged(previousOperation?.list?.paging?.position, currentOperation?.list?.paging?.position),
    } = currentContext.getConventions(name, operation);
    return { envelope, paging };
  };
  return migrateApprovals(lock.approvals, snapshot, {
    sources: previousSources,
    getConventions,
    // A generated server does not contain view definitions, so the current definitions are used.
    getCatalog: (source) => currentContext.getCatalog(getCurrentName(source)),
  });
}
