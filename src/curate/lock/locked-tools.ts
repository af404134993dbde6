import type { LockedMember, LockedOperation, LockedTool, LockState } from "../../model/lock-state.js";
import { findLockedOperation } from "../../plan/lock-state.js";
import type { Action } from "../analysis/action.js";
import type { Analysis } from "../analysis/index.js";

export interface NamedLockedTool extends LockedTool {
  name: string;
}

/** Indexes the lock state of one source by its current operations. */
export class LockedTools {
  readonly tools: NamedLockedTool[];
  private readonly actionsById: Map<string, Action>;
  private readonly toolsByMember = new Map<string, NamedLockedTool>();
  private readonly composedOperationIds = new Set<string>();

  constructor(
    private readonly lockState: LockState,
    private readonly source: Analysis,
  ) {
    this.actionsById = new Map(source.actions.map((action) => [action.operation.id, action]));
    this.tools = Object.entries(lockState.tools).flatMap(([name, tool]) =>
      tool.source === source.catalog.name ? [{ ...tool, name }] : [],
    );
    for (const tool of this.tools) {
      const operationIds = [...tool.members.map(({ operation }) => operation), ...Object.values(tool.parts ?? {})];
      for (const { operation } of tool.members) this.toolsByMember.set(operation, tool);
      if (operationIds.length > 1 || tool.lookup !== undefined || tool.members[0]?.when)
        for (const id of operationIds) this.composedOperationIds.add(id);
    }
  }

  getAction({ operation }: Pick<LockedMember, "operation">): Action | undefined {
    return this.actionsById.get(operation);
  }

  getLockedOperation({ operation }: Action): LockedOperation | undefined {
    return findLockedOperation(this.lockState, this.source.catalog.name, operation.id);
  }

  getLockedTool({ operation }: Action): NamedLockedTool | undefined {
    return this.toolsByMember.get(operation.id);
  }

  /** Whether the operation is locked into a tool that has other operations, a lookup or a dispatch condition. */
  isComposed({ operation }: Action): boolean {
    return this.composedOperationIds.has(operation.id);
  }

  listInclusions(action: Action): [label: string, includedAction: Action][] {
    return Object.entries(this.getLockedTool(action)?.parts ?? {}).flatMap(([label, operation]) => {
      const includedAction = this.getAction({ operation });
      return includedAction ? [[label, includedAction] as [string, Action]] : [];
    });
  }
}
