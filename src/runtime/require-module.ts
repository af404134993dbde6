/** Returns the export `name` of an optional-modules.ts. The plan determines the exports, so a missing one is a bug. */
export function requireModule<Modules, Name extends keyof Modules & string>(
  modules: Modules,
  name: Name,
): NonNullable<Modules[Name]> {
  const module = modules[name];
  if (!module) throw new Error(`The runtime module ${name} is missing from this server.`);
  return module;
}
