import {
  createArraySchema,
  createObjectSchema,
  createOpenApiSpec,
  createParameter,
  createRequestBody,
  createResponses,
  createSchemaRef,
  integerSchema,
  stringSchema,
} from "../support/spec.ts";

const createPathParameter = (name: string) => ({ parameters: [createParameter("path", name)] });
const productListResponse = createResponses(createArraySchema(createSchemaRef("Product")));
const jobStateSchema = { type: "string", enum: ["queued", "running", "done", "failed"] };

/** A spec that triggers every curation pattern once. */
export const shopSpec = createOpenApiSpec(
  {
    "GET /products": { summary: "List products", ...productListResponse },
    "GET /products/search": {
      summary: "Search products",
      parameters: [createParameter("query", "q", stringSchema, { required: true })],
      ...productListResponse,
    },
    "GET /products/{product_id}": {
      summary: "Get a product",
      ...createPathParameter("product_id"),
      ...createResponses(createSchemaRef("Product")),
    },
    "PATCH /products/{product_id}": {
      summary: "Update a product",
      ...createPathParameter("product_id"),
      ...createRequestBody(createObjectSchema({ name: stringSchema, price: integerSchema, channel: stringSchema })),
      ...createResponses(createSchemaRef("Product")),
    },
    "DELETE /products/{product_id}": { summary: "Delete a product", ...createPathParameter("product_id") },
    "GET /products/{product_id}/stock": {
      summary: "Get a product's stock",
      ...createPathParameter("product_id"),
      ...createResponses(createObjectSchema({ count: integerSchema })),
    },
    "GET /products/{product_id}/reviews": {
      summary: "List reviews",
      ...createPathParameter("product_id"),
      ...createResponses(createArraySchema(createObjectSchema({ id: stringSchema, text: stringSchema }))),
    },
    "PUT /products/{product_id}/pin": { summary: "Pin a product", ...createPathParameter("product_id") },
    "DELETE /products/{product_id}/pin": { summary: "Unpin a product", ...createPathParameter("product_id") },
    "GET /recipes/popular": {
      summary: "List popular recipes",
      ...createResponses(createArraySchema(createSchemaRef("Recipe"))),
    },
    "GET /recipes/newest": {
      summary: "List the newest recipes",
      ...createResponses(createArraySchema(createSchemaRef("Recipe"))),
    },
    "GET /recipes/{slug}": {
      summary: "Get a recipe",
      ...createPathParameter("slug"),
      ...createResponses(createSchemaRef("Recipe")),
    },
    "GET /stores/{store}/orders": {
      summary: "List a store's orders",
      ...createPathParameter("store"),
      ...createResponses(createArraySchema(createSchemaRef("Order"))),
    },
    "GET /customers/{customer}/orders": {
      summary: "List a customer's orders",
      ...createPathParameter("customer"),
      ...createResponses(createArraySchema(createSchemaRef("Order"))),
    },
    "POST /orders": {
      summary: "Create an order",
      ...createRequestBody(createObjectSchema({ note: stringSchema })),
      ...createResponses(createSchemaRef("Order"), "application/json", 201),
    },
    "POST /orders/{order_id}/lines": {
      summary: "Add a line to an order",
      ...createPathParameter("order_id"),
      ...createRequestBody(createObjectSchema({ sku: stringSchema }, { required: ["sku"] })),
      ...createResponses(createObjectSchema({ id: stringSchema, sku: stringSchema })),
    },
    "POST /exports": {
      summary: "Start an export",
      ...createResponses(createSchemaRef("Export"), "application/json", 202),
    },
    "GET /exports/{export_id}": {
      summary: "Get an export",
      ...createPathParameter("export_id"),
      ...createResponses(createSchemaRef("Export")),
    },
    "GET /exports/{export_id}/result": {
      summary: "Get an export's result",
      ...createPathParameter("export_id"),
      ...createResponses(createObjectSchema({ rows: integerSchema })),
    },
    "GET /v0/products": { summary: "List products", deprecated: true, ...productListResponse },
  },
  {
    components: {
      schemas: {
        Product: createObjectSchema({
          id: stringSchema,
          name: stringSchema,
          price: integerSchema,
          cost: integerSchema,
        }),
        Recipe: createObjectSchema({ slug: stringSchema, title: stringSchema }),
        Order: createObjectSchema({ id: stringSchema, note: stringSchema }),
        Export: createObjectSchema({ id: stringSchema, status: jobStateSchema }),
      },
    },
  },
);
