import { deduplicate } from "../json/values.js";
import { getRequestFormat } from "../plan/operations.js";
import type { Action } from "./analysis/action.js";

const WILDCARD_KEY = "{}";

interface RouteNode {
  children: Map<string, RouteNode>;
  actions: Action[];
}

const createNode = (): RouteNode => ({ children: new Map(), actions: [] });

/** Finds path parameter values that would route a request to an excluded operation or a write with another effect. */
export class RouteCollisionIndex {
  private readonly root = createNode();

  constructor(
    actions: Action[],
    private readonly calledOperationIds: ReadonlySet<string>,
  ) {
    for (const action of actions) {
      let node = this.root;
      for (const key of getRouteSegments(action).map(getSegmentKey))
        node = node.children.getOrInsertComputed(key, createNode);
      node.actions.push(action);
    }
  }

  findCollidingValues(action: Action, placeholder: string): string[] {
    const segments = getRouteSegments(action);
    const placeholderIndex = segments.indexOf(`{${placeholder}}`);
    if (placeholderIndex < 0) return [];
    let nodes = [this.root];
    for (const key of segments.map(getSegmentKey)) {
      nodes = nodes.flatMap(({ children }) =>
        key === WILDCARD_KEY ? [...children.values()] : [key, WILDCARD_KEY].flatMap((name) => children.get(name) ?? []),
      );
    }
    const isSafeCollision = ({ operation, effect }: Action): boolean =>
      this.calledOperationIds.has(operation.id) && (effect === action.effect || effect === "read");
    const collidingSegments = nodes
      .flatMap(({ actions }) => actions.filter((otherAction) => !isSafeCollision(otherAction)))
      .map((otherAction) => getRouteSegments(otherAction)[placeholderIndex] as string);
    return deduplicate(collidingSegments.filter((segment) => getSegmentKey(segment) !== WILDCARD_KEY)).sort();
  }
}

function getRouteSegments({ operation }: Action): string[] {
  const request = getRequestFormat(operation.binding);
  return request ? [request.method, ...request.path.split("/")] : [];
}

function getSegmentKey(segment: string): string {
  return segment.includes("{") ? WILDCARD_KEY : segment;
}
