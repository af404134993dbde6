import { vi } from "vitest";

// Test files share a worker. This gives each file new instances of the modules in src and test, with their state and
// hooks, while the packages in node_modules stay loaded.
vi.resetModules();
