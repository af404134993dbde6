import type { Customisation } from "../generated/runtime/definition.js";
import type { Sources } from "../generated/server.js";

// Workflows cannot branch on results, so this custom tool calls the typed operations through `api.call`.
const custom: Customisation<Sources> = {
  tools: [
    {
      name: "check_item_readiness",
      description:
        "Say whether an item can be lent now, and if not, why. Do not use for its details: use get_toolshed_item.",
      effect: "read",
      inputSchema: { type: "object", properties: { item_id: { type: "string" } }, required: ["item_id"] },
      async run(args, api) {
        const itemId = String(args.item_id);
        const [item, jobs] = await Promise.all([
          api.call("toolshed", "GET /items/{item_id}", { item_id: itemId }),
          api.call("bench", "SELECT jobs", { where: { item_id: itemId }, sort: "id", descending: true, size: 1 }),
        ]);
        const [latest] = jobs;
        if (latest && latest.status !== "done") return { ready: false, reason: `In repair: ${latest.fault}` };
        return item.available && !item.locked ? { ready: true } : { ready: false, reason: "Locked or on loan" };
      },
    },
  ],
};

export default custom;
