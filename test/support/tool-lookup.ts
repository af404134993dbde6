/** Returns the `tools` that call `operation`, starting with those that have it as a primary step. */
export function findToolsByOperation(tools, operation) {
  const isSecondaryStep = ({ operations, inputSchema, annotations }) =>
    (operation.startsWith("GET ") && !annotations.readOnlyHint) ||
    ("include" in inputSchema.properties &&
      operations.some((operationId) => operation.startsWith(`${operationId}/`) && operationId.includes("{")));
  return tools
    .filter(({ operations }) => operations.includes(operation))
    .sort((a, b) => isSecondaryStep(a) - isSecondaryStep(b) || a.operations.length - b.operations.length);
}
