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
} from "../../support/spec.ts";

const noteIdParameter = createParameter("path", "note_id", integerSchema);

export const NOTES_SPEC = createOpenApiSpec(
  {
    "GET /notes": {
      operationId: "listNotes",
      tags: ["notes"],
      parameters: [
        { $ref: "#/components/parameters/page" },
        createParameter("query", "state", { enum: ["open", "done"] }),
      ],
      ...createResponses(createArraySchema(createSchemaRef("Note"))),
    },
    "POST /notes": {
      operationId: "createNote",
      summary: "Create a note",
      ...createRequestBody(createSchemaRef("Draft")),
    },
    "GET /notes/{note_id}": {
      operationId: "getNote",
      parameters: [noteIdParameter],
      ...createResponses(createSchemaRef("Note")),
    },
    "PUT /notes/{note_id}/file": {
      parameters: [noteIdParameter],
      ...createRequestBody(createObjectSchema({ file: { ...stringSchema, format: "binary" } }), "multipart/form-data"),
    },
    "DELETE /notes/{note_id}": { parameters: [noteIdParameter], security: [{ login: ["write"] }] },
  },
  {
    servers: [{ url: "https://{region}.example.com/v1", variables: { region: { default: "eu" } } }],
    security: [{ key: [] }],
    components: {
      parameters: { page: createParameter("query", "page", { ...integerSchema, minimum: 1, default: 1 }) },
      schemas: {
        Draft: createObjectSchema(
          { title: stringSchema, due: { oneOf: [stringSchema, integerSchema], nullable: true } },
          { required: ["title"] },
        ),
        Note: {
          allOf: [
            createSchemaRef("Draft"),
            createObjectSchema({ id: integerSchema, replies: createArraySchema(createSchemaRef("Note")) }),
          ],
        },
      },
      securitySchemes: {
        key: { type: "apiKey", in: "header", name: "X-Key" },
        login: { type: "oauth2", flows: { clientCredentials: { tokenUrl: "/token", scopes: { write: "Write" } } } },
      },
    },
  },
);

export const NOTES_OVERLAY = {
  overlay: "1.1.0",
  actions: [
    { target: "$.paths['/notes'].get", update: { summary: "List notes", tags: ["all"] } },
    { target: "$..[?@.name == 'absent']", remove: true },
    { target: "$.components.schemas.Draft.properties.due", copy: "$.components.schemas.Draft.properties.title" },
  ],
};

export const NOTES_ARAZZO = {
  arazzo: "1.0.1",
  workflows: [
    {
      workflowId: "copyNote",
      summary: "Copy a note",
      inputs: createObjectSchema({ id: integerSchema }, { required: ["id"] }),
      steps: [
        {
          stepId: "read",
          operationId: "getNote",
          parameters: [{ reference: "$components.parameters.note", value: "$inputs.id" }],
          successCriteria: [{ condition: "$statusCode == 200" }],
          outputs: { title: "$response.body#/title" },
        },
        {
          stepId: "write",
          operationPath: "{$sourceDescriptions.notes.url}#/paths/~1notes/post",
          requestBody: {
            payload: { title: "Copy of {$steps.read.outputs.title}" },
            replacements: [{ target: "/due", value: 3 }],
          },
        },
      ],
      outputs: { title: "$steps.read.outputs.title" },
    },
    {
      workflowId: "copyFirst",
      steps: [{ stepId: "a", workflowId: "copyNote", parameters: [{ name: "id", value: 1 }] }],
    },
  ],
  components: { parameters: { note: { name: "note_id", in: "path" } } },
};

export const NOTES_CONFIG = {
  access: "all",
  maxTools: 6,
  glossary: { memo: "a note" },
  sources: {
    notes: {
      spec: "spec.yaml",
      overlays: ["overlay.yaml"],
      arazzo: ["flows.yaml"],
      exclude: ["PUT /notes/*"],
      headers: { "X-Tenant": "north" },
      hide: ["due"],
      operations: { listNotes: { paging: { style: "page", position: "page", first: 1 } } },
    },
  },
  tools: {
    get_note: { name: "read_note", aliases: ["get_note"], description: { does: "Read a note." } },
    list_notes: { pin: true, arguments: { state: { value: "open" } } },
  },
  toolsets: { desk: { include: ["create_note"], description: "Writing." } },
  workflows: {
    echo_note: {
      description: "Write a note again.",
      arguments: { id: { type: "integer", required: true } },
      steps: [
        { id: "note", operation: "getNote", with: { note_id: "$inputs.id" } },
        { operation: "POST /notes", with: { body: { title: "$steps.note.title" } } },
      ],
      output: { title: "$steps.note.title" },
    },
  },
  resources: { note: { uri: "notes://{note_id}", tool: "read_note", description: "A note." } },
  prompts: { sum_up: { description: "Sum up.", arguments: [{ name: "topic" }], text: "Sum up {topic}." } },
};
