// Preload script that writes the process's peak RSS to `PEAK_FILE`.
import { writeFileSync } from "node:fs";

process.on("exit", () => writeFileSync(process.env.PEAK_FILE, `${process.resourceUsage().maxRSS}`));
