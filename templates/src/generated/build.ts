import { buildProject } from "./vendor/runtime/build/bundle.js";
import { bundleSdk } from "./vendor/runtime/build/sdk.js";

void buildProject(process.cwd(), { sdk: bundleSdk(process.cwd()) });
