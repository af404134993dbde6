const HTTP_METHOD_PATTERN = /^(get|put|post|delete|options|head|patch|trace|query)$/;

/** Follows local `$ref` chains from `node`. Stops at a cycle. */
export function resolveReference(spec, node) {
  let currentNode = node;
  for (const visitedNodes = new Set(); typeof currentNode?.$ref === "string" && !visitedNodes.has(currentNode);) {
    visitedNodes.add(currentNode);
    const keys = currentNode.$ref.replace(/^(spec#\/default|#)\//, "").split("/");
    currentNode = keys.reduce(
      (parentNode, key) => parentNode?.[decodeURIComponent(key).replaceAll("~1", "/").replaceAll("~0", "~")],
      spec,
    );
  }
  return currentNode;
}

/** Indexes the operations of `spec` by ID without using mcpgen, as an independent reference. */
export function indexOperations(spec) {
  const routes = Object.entries(spec.paths ?? {}).filter(([route]) => !route.startsWith("x-"));
  return new Map(
    routes.flatMap(([route, entry]) => {
      const { additionalOperations = {}, ...pathItem } = { ...resolveReference(spec, entry), ...entry };
      const methodEntries = Object.entries(pathItem).filter(([key]) => HTTP_METHOD_PATTERN.test(key));
      return [...methodEntries, ...Object.entries(additionalOperations)].map(([method, operation]) => [
        `${method.toUpperCase()} ${route}`,
        { ...operation, method, route, inherited: pathItem.parameters ?? [] },
      ]);
    }),
  );
}
