import { shopSpec } from "../curate/shop-spec.ts";
import {
  createArraySchema,
  createObjectSchema,
  createParameter,
  createRequestBody,
  createResponses,
  integerSchema,
  stringSchema,
} from "../support/spec.ts";

// biome-ignore lint/suspicious/noExplicitAny: mutations access arbitrary spec properties.
export type MutableSpec = any;

export interface SpecMutation {
  name: string;
  mutateSpec(spec: MutableSpec): void;
  /** The highest severity that the mutation causes. `tool` is the affected tool. */
  severity?: "breaking" | "review" | "safe";
  tool?: string;
}

export function createBaseSpec(): MutableSpec {
  const spec = JSON.parse(JSON.stringify({ ...shopSpec, servers: [{ url: "https://shop.example" }] }));
  const sizeParameter = createParameter("query", "size", { type: "string", enum: ["s", "m", "l"] });
  spec.paths["/coupons"] = {
    get: {
      operationId: "listCoupons",
      tags: ["sales"],
      summary: "List coupons",
      parameters: [sizeParameter, createParameter("query", "note")],
      ...createResponses(createArraySchema(createObjectSchema({ code: stringSchema, worth: integerSchema }))),
    },
    post: {
      tags: ["sales"],
      summary: "Create a coupon",
      ...createRequestBody(createObjectSchema({ code: stringSchema, worth: { type: "number" } })),
    },
  };
  spec.paths["/clock"] = { get: { summary: "Get the time", responses: {} } };
  return JSON.parse(JSON.stringify(spec));
}

const findPathBySuffix = (spec: MutableSpec, suffix: string) =>
  Object.keys(spec.paths).find((path) => path.endsWith(suffix)) as string;
const getPathItem = (spec: MutableSpec, suffix: string) => spec.paths[findPathBySuffix(spec, suffix)];
const getListCouponsOperation = (spec: MutableSpec) => getPathItem(spec, "/coupons").get;
const getCouponFields = (spec: MutableSpec) =>
  getListCouponsOperation(spec).responses[200].content["application/json"].schema.items.properties;
const getCouponBodySchema = (spec: MutableSpec) =>
  getPathItem(spec, "/coupons").post.requestBody.content["application/json"].schema;
const findCouponParameter = (spec: MutableSpec, name: string) =>
  getListCouponsOperation(spec).parameters.find((candidate: MutableSpec) => candidate.name === name);

function reverseDeep(value: MutableSpec): MutableSpec {
  if (Array.isArray(value)) return value.map(reverseDeep).reverse();
  return value && typeof value === "object"
    ? Object.fromEntries(
        Object.entries(value)
          .map(([key, member]) => [key, reverseDeep(member)])
          .reverse(),
      )
    : value;
}

function renamePaths(spec: MutableSpec, transformText: (text: string) => string): void {
  spec.paths = JSON.parse(transformText(JSON.stringify(spec.paths)));
}

/** The mutations are independent, so any subset can be applied together. */
export const SPEC_MUTATIONS: SpecMutation[] = [
  { name: "reversed key and item order", mutateSpec: (spec) => Object.assign(spec, reverseDeep(spec)) },
  {
    name: "a changed operationId",
    mutateSpec: (spec) => Object.assign(getListCouponsOperation(spec), { operationId: "browseVouchers" }),
  },
  {
    name: "a changed tag",
    mutateSpec: (spec) => Object.assign(getListCouponsOperation(spec), { tags: ["marketing"] }),
  },
  {
    name: "a renamed path parameter",
    mutateSpec: (spec) => renamePaths(spec, (text) => text.replaceAll("product_id", "sku_id")),
  },
  {
    name: "a prefix on all paths",
    mutateSpec: (spec) => renamePaths(spec, (text) => text.replaceAll('"/', '"/api/v2/')),
    severity: "safe",
    tool: "list_coupons",
  },
  {
    name: "a default for a parameter",
    mutateSpec: (spec) => Object.assign(findCouponParameter(spec, "size").schema, { default: "m" }),
    severity: "safe",
    tool: "list_coupons",
  },
  {
    name: "an optional parameter",
    mutateSpec: (spec) => getListCouponsOperation(spec).parameters.push(createParameter("query", "zone")),
    severity: "safe",
    tool: "list_coupons",
  },
  {
    name: "a parameter with the name of a control",
    mutateSpec: (spec) => getListCouponsOperation(spec).parameters.push(createParameter("query", "fields")),
    severity: "safe",
    tool: "list_coupons",
  },
  {
    name: "a wider enum",
    mutateSpec: (spec) => findCouponParameter(spec, "size").schema.enum.push("xl"),
    severity: "safe",
    tool: "list_coupons",
  },
  {
    name: "a parameter that moves to a header",
    mutateSpec: (spec) => Object.assign(findCouponParameter(spec, "size"), { in: "header" }),
    severity: "review",
    tool: "list_coupons",
  },
  {
    name: "an added result field",
    mutateSpec: (spec) => Object.assign(getCouponFields(spec), { expires: stringSchema }),
    severity: "review",
    tool: "list_coupons",
  },
  {
    name: "a changed upstream description",
    mutateSpec: (spec) => Object.assign(getPathItem(spec, "/coupons").post, { description: "It is printed." }),
    severity: "review",
    tool: "create_coupon",
  },
  {
    name: "a deprecation",
    mutateSpec: (spec) => Object.assign(getPathItem(spec, "/recipes/{slug}").get, { deprecated: true }),
    severity: "review",
    tool: "get_recipe",
  },
  {
    name: "a changed host",
    mutateSpec: (spec) => Object.assign(spec, { servers: [{ url: "https://other.example" }] }),
    severity: "review",
    tool: "create_order",
  },
  {
    name: "an added operation with a name collision",
    mutateSpec: (spec) =>
      Object.assign(spec.paths[findPathBySuffix(spec, "/coupons").replace("coupons", "orders")], {
        get: { summary: "List orders", ...createResponses(createArraySchema(stringSchema)) },
      }),
    severity: "review",
  },
  {
    name: "a removed operation",
    mutateSpec: (spec) => delete spec.paths[findPathBySuffix(spec, "/clock")],
    severity: "breaking",
    tool: "get_clock",
  },
  {
    name: "an operation removed from a merged tool",
    mutateSpec: (spec) => delete spec.paths[findPathBySuffix(spec, "/recipes/newest")],
    severity: "breaking",
    tool: "list_recipes",
  },
  {
    name: "a removed parameter",
    mutateSpec: (spec) =>
      getListCouponsOperation(spec).parameters.splice(
        getListCouponsOperation(spec).parameters.indexOf(findCouponParameter(spec, "note")),
        1,
      ),
    severity: "breaking",
    tool: "list_coupons",
  },
  {
    name: "a required field",
    mutateSpec: (spec) => Object.assign(getCouponBodySchema(spec), { required: ["code"] }),
    severity: "breaking",
    tool: "create_coupon",
  },
  {
    name: "a narrower type",
    mutateSpec: (spec) => Object.assign(getCouponBodySchema(spec).properties, { worth: integerSchema }),
    severity: "breaking",
    tool: "create_coupon",
  },
  {
    name: "a narrower enum",
    mutateSpec: (spec) =>
      Object.assign(findCouponParameter(spec, "size").schema, {
        enum: findCouponParameter(spec, "size").schema.enum.filter((value: string) => value !== "s"),
      }),
    severity: "breaking",
    tool: "list_coupons",
  },
  {
    name: "a removed result field",
    mutateSpec: (spec) => delete getCouponFields(spec).worth,
    severity: "breaking",
    tool: "list_coupons",
  },
  {
    name: "a stronger effect in a merged tool",
    mutateSpec: (spec) => Object.assign(getPathItem(spec, "/pin").delete, { description: "This cannot be undone." }),
    severity: "breaking",
    tool: "set_product_pin",
  },
];
