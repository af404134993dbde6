import custom from "../custom/index.js";
import { definition } from "./server.js";
import type { Customisation } from "./vendor/runtime/definition.js";
import { Service } from "./vendor/runtime/service.js";
import { loadSettings } from "./vendor/runtime/settings.js";

/** Creates the server without a transport, for scripts and `mcpgen call`. `projectDirectory` contains `.env`. */
export async function openService(projectDirectory: string): Promise<Service> {
  return new Service(definition, custom as Customisation, await loadSettings(definition, projectDirectory));
}
