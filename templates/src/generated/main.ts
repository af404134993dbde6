import path from "node:path";
import { definition } from "./server.js";
import { startServer } from "./vendor/runtime/stdio.js";

// The bundle runs from dist/, whose parent is the project directory.
void startServer(definition, async () => (await import("../custom/index.js")).default, path.dirname(__dirname));
