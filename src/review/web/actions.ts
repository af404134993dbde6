import * as z from "zod";
import type { ToolConfig } from "../../config/schema.js";
import { ACCESS_LEVELS } from "../../plan/access.js";
import type { Review } from "../review.js";
import type { ReviewStore } from "../review-store.js";
import { toolEditSchema } from "../tool-edit.js";
import { buildEditPreview, buildOverview, buildToolDetail } from "./views.js";

interface ActionContext {
  store: ReviewStore;
  loadReview(): Promise<Review>;
}

function defineAction<Shape extends z.ZodRawShape, Output>(
  shape: Shape,
  handleAction: (input: z.infer<z.ZodObject<Shape>>, context: ActionContext) => Promise<Output>,
) {
  return { schema: z.object(shape), handleAction };
}

export const accessSchema = z.object({ access: z.enum(ACCESS_LEVELS).optional() });
const displayedToolsSchema = z.array(z.object({ key: z.string(), fingerprint: z.string() }));

/** The page's API. Each action is served at POST /api/NAME. */
export const REVIEW_ACTIONS = {
  stateHash: defineAction({}, async (_, { store }) => store.getStateHash()),
  overview: defineAction({}, async (_, { store, loadReview }) => {
    const stateHash = store.getStateHash();
    return buildOverview(await loadReview(), stateHash, store.getStaleReason());
  }),
  tool: defineAction({ key: z.string() }, async ({ key }, { loadReview }) => buildToolDetail(await loadReview(), key)),
  search: defineAction({ query: z.string() }, async ({ query }, { loadReview }) =>
    (await loadReview()).search.findTools(query).map(({ name }) => name),
  ),
  preview: defineAction({ key: z.string(), edit: toolEditSchema }, async ({ key, edit }, { loadReview }) =>
    buildEditPreview(await loadReview(), key, edit),
  ),
  approve: defineAction({ tools: displayedToolsSchema }, async ({ tools }, { store, loadReview }) => {
    const skippedItems = await store.approveTools(await loadReview(), tools);
    return { skippedTools: skippedItems.map(({ tool }) => tool.name) };
  }),
  revoke: defineAction({ key: z.string() }, async ({ key }, { store, loadReview }) => {
    const review = await loadReview();
    await store.revokeApprovals(review, [review.getItem(key)]);
  }),
  edit: defineAction(
    { key: z.string(), edit: toolEditSchema, baseConfig: z.custom<ToolConfig>().optional() },
    async ({ key, edit, baseConfig }, { store, loadReview }) =>
      store.editTool((await loadReview()).getItem(key), edit, baseConfig),
  ),
  exclude: defineAction({ key: z.string() }, async ({ key }, { store, loadReview }) =>
    store.excludeTool((await loadReview()).getItem(key)),
  ),
  regenerate: defineAction({}, (_, { store }) => store.regenerateProject()),
};

export type ReviewActions = typeof REVIEW_ACTIONS;
