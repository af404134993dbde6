# An API and a database in one server. `mcpgen generate -o samples/workshop` builds it.
name: workshop
access: write

sources:
  toolshed:
    spec: ../toolshed.yaml
    # Includes only item operations; the workshop does not use loans or members.
    include: ["* /items*"]
  bench:
    spec: workshop.sql

# A cross-source workflow. It locks the item first, so an item in repair cannot be lent.
workflows:
  send_item_to_repair:
    description: Take a faulty item out of lending and open a job for it in the workshop.
    source: toolshed
    arguments:
      item_id: { type: string, required: true }
      fault: { type: string, required: true, description: What is wrong with it. }
    steps:
      - { operation: "PUT /items/{item_id}/lock", with: { item_id: $inputs.item_id } }
      - id: job
        source: bench
        operation: INSERT jobs
        with: { body: { item_id: $inputs.item_id, fault: $inputs.fault } }
    output: { job_id: $steps.job.id }
