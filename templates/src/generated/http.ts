import path from "node:path";
import custom from "../custom/index.js";
import { definition } from "./server.js";
import * as modules from "./vendor/runtime/http-server/optional-modules.js";
import { startHttpServer } from "./vendor/runtime/http-server/server.js";

// The bundle runs from dist/, whose parent is the project directory.
void startHttpServer({ definition, custom, modules, projectDirectory: path.dirname(__dirname) }, process.argv.slice(2));
