openapi: 3.1.0
info:
  title: Toolshed
  version: 1.0.0
  description: >-
    A neighbourhood lending shed. Members borrow equipment, such as drills and ladders, from its branches.
    A loan has one line for each item that is borrowed.
servers:
  - url: http://127.0.0.1:4010/v1
security:
  - bearerAuth: []
tags:
  - { name: Items, description: The equipment that can be borrowed. }
  - { name: Loans, description: "Who has what, and until when." }
  - { name: Members, description: The holders of membership cards. }
  - { name: Branches, description: The sheds where items are kept. }
  - { name: Reports, description: Figures that take a while to work out. }

paths:
  /items:
    get:
      operationId: listItems
      tags: [Items]
      summary: List items
      description: Lists the equipment of every branch, in order of name.
      parameters:
        - $ref: "#/components/parameters/category"
        - $ref: "#/components/parameters/available"
        - $ref: "#/components/parameters/page"
        - $ref: "#/components/parameters/perPage"
      responses:
        "200": { $ref: "#/components/responses/Items" }
    post:
      operationId: createItem
      tags: [Items]
      summary: Add an item
      description: Adds a piece of equipment to a branch. It can be borrowed at once.
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/Item" }
      responses:
        "201": { $ref: "#/components/responses/Item" }
  /items/search:
    get:
      operationId: searchItems
      tags: [Items]
      summary: Search items
      description: Finds items by words in their name or description.
      parameters:
        - { name: q, in: query, required: true, description: The words to look for., schema: { type: string } }
        - $ref: "#/components/parameters/category"
        - $ref: "#/components/parameters/available"
        - $ref: "#/components/parameters/page"
        - $ref: "#/components/parameters/perPage"
      responses:
        "200": { $ref: "#/components/responses/Items" }
  /items/{item_id}:
    parameters:
      - $ref: "#/components/parameters/itemId"
    get:
      operationId: getItem
      tags: [Items]
      summary: Get an item
      responses:
        "200": { $ref: "#/components/responses/Item" }
    patch:
      operationId: updateItem
      tags: [Items]
      summary: Update an item
      description: Changes only the fields that are given.
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/ItemFields" }
      responses:
        "200": { $ref: "#/components/responses/Item" }
    delete:
      operationId: deleteItem
      tags: [Items]
      summary: Delete an item
      description: Removes the item with its reviews and repairs, for good. An item on loan cannot be deleted.
      responses:
        "204": { description: Deleted. }
  /items/{item_id}/reviews:
    parameters:
      - $ref: "#/components/parameters/itemId"
    get:
      operationId: listItemReviews
      tags: [Items]
      summary: List an item's reviews
      parameters:
        - $ref: "#/components/parameters/page"
        - $ref: "#/components/parameters/perPage"
      responses:
        "200":
          description: One page of reviews.
          content:
            application/json:
              schema: { type: array, items: { $ref: "#/components/schemas/Review" } }
    post:
      operationId: createItemReview
      tags: [Items]
      summary: Review an item
      description: Adds a rating in your name. Every member can read it.
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/Review" }
      responses:
        "201":
          description: The new review.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Review" }
  /items/{item_id}/repairs:
    get:
      operationId: listItemRepairs
      tags: [Items]
      summary: List an item's repairs
      parameters:
        - $ref: "#/components/parameters/itemId"
        - $ref: "#/components/parameters/page"
        - $ref: "#/components/parameters/perPage"
      responses:
        "200":
          description: One page of repairs.
          content:
            application/json:
              schema: { type: array, items: { $ref: "#/components/schemas/Repair" } }
  /items/{item_id}/lock:
    parameters:
      - $ref: "#/components/parameters/itemId"
    put:
      operationId: lockItem
      tags: [Items]
      summary: Lock an item
      description: A locked item stays in the catalogue, but cannot be borrowed.
      responses:
        "204": { description: Locked. }
    delete:
      operationId: unlockItem
      tags: [Items]
      summary: Unlock an item
      responses:
        "204": { description: Unlocked. }

  /branches:
    get:
      operationId: listBranches
      tags: [Branches]
      summary: List branches
      responses:
        "200":
          description: Every branch.
          content:
            application/json:
              schema: { type: array, items: { $ref: "#/components/schemas/Branch" } }
  /branches/{branch_id}:
    get:
      operationId: getBranch
      tags: [Branches]
      summary: Get a branch
      parameters:
        - $ref: "#/components/parameters/branchId"
      responses:
        "200":
          description: The branch.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Branch" }
  /branches/{branch_id}/loans:
    get:
      operationId: listBranchLoans
      tags: [Loans]
      summary: List a branch's loans
      parameters:
        - $ref: "#/components/parameters/branchId"
        - $ref: "#/components/parameters/loanStatus"
        - $ref: "#/components/parameters/cursor"
        - $ref: "#/components/parameters/limit"
      responses:
        "200": { $ref: "#/components/responses/Loans" }

  /me:
    get:
      operationId: getCurrentMember
      tags: [Members]
      summary: Get the authenticated member
      responses:
        "200": { $ref: "#/components/responses/Member" }
  /members/{card_number}:
    get:
      operationId: getMember
      tags: [Members]
      summary: Get a member
      parameters:
        - $ref: "#/components/parameters/cardNumber"
      responses:
        "200": { $ref: "#/components/responses/Member" }
  /members/{card_number}/loans:
    get:
      operationId: listMemberLoans
      tags: [Loans]
      summary: List a member's loans
      parameters:
        - $ref: "#/components/parameters/cardNumber"
        - $ref: "#/components/parameters/loanStatus"
        - $ref: "#/components/parameters/cursor"
        - $ref: "#/components/parameters/limit"
      responses:
        "200": { $ref: "#/components/responses/Loans" }

  /loans:
    get:
      operationId: listLoans
      tags: [Loans]
      summary: List loans
      description: Lists the loans of every member and branch, oldest first.
      parameters:
        - $ref: "#/components/parameters/loanStatus"
        - $ref: "#/components/parameters/cursor"
        - $ref: "#/components/parameters/limit"
      responses:
        "200": { $ref: "#/components/responses/Loans" }
    post:
      operationId: createLoan
      tags: [Loans]
      summary: Open a loan
      description: Opens a loan for a member at a branch. Items are borrowed by adding lines to it.
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/Loan" }
      responses:
        "201": { $ref: "#/components/responses/Loan" }
  /loans/{loan_id}:
    get:
      operationId: getLoan
      tags: [Loans]
      summary: Get a loan
      parameters:
        - $ref: "#/components/parameters/loanId"
      responses:
        "200": { $ref: "#/components/responses/Loan" }
  /loans/{loan_id}/lines:
    parameters:
      - $ref: "#/components/parameters/loanId"
    get:
      operationId: listLoanLines
      tags: [Loans]
      summary: List a loan's lines
      responses:
        "200":
          description: Every line of the loan.
          content:
            application/json:
              schema: { type: array, items: { $ref: "#/components/schemas/LoanLine" } }
    post:
      operationId: addLoanLine
      tags: [Loans]
      summary: Add a line to a loan
      description: Lends one item. It fails if the item is locked or already on loan.
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/LoanLine" }
      responses:
        "201":
          description: The new line.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/LoanLine" }
  /loans/{loan_id}/close:
    post:
      operationId: closeLoan
      tags: [Loans]
      summary: Close a loan
      description: Records that every item of the loan is back, and makes each available again.
      parameters:
        - $ref: "#/components/parameters/loanId"
      responses:
        "200": { $ref: "#/components/responses/Loan" }

  /reports:
    post:
      operationId: createReport
      tags: [Reports]
      summary: Start a usage report
      description: Counts how often each item was borrowed. The report is worked out in the background.
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                category: { $ref: "#/components/schemas/Category" }
      responses:
        "202": { $ref: "#/components/responses/Report" }
  /reports/{report_id}:
    get:
      operationId: getReport
      tags: [Reports]
      summary: Get a report's status
      description: The rows are there once the status is succeeded.
      parameters:
        - { name: report_id, in: path, required: true, schema: { type: string } }
      responses:
        "200": { $ref: "#/components/responses/Report" }

components:
  securitySchemes:
    bearerAuth: { type: http, scheme: bearer }

  parameters:
    itemId: { name: item_id, in: path, required: true, schema: { type: string } }
    branchId: { name: branch_id, in: path, required: true, schema: { type: string } }
    loanId: { name: loan_id, in: path, required: true, schema: { type: string } }
    cardNumber:
      { name: card_number, in: path, required: true, description: As printed on the card., schema: { type: string } }
    category: { name: category, in: query, schema: { $ref: "#/components/schemas/Category" } }
    available: { name: available, in: query, description: Whether it can be borrowed now., schema: { type: boolean } }
    loanStatus: { name: status, in: query, schema: { type: string, enum: [open, closed] } }
    page: { name: page, in: query, schema: { type: integer, minimum: 1, default: 1 } }
    perPage: { name: per_page, in: query, schema: { type: integer, minimum: 1, maximum: 50, default: 10 } }
    cursor: { name: cursor, in: query, description: The next_cursor of the page before., schema: { type: string } }
    limit: { name: limit, in: query, schema: { type: integer, minimum: 1, maximum: 50, default: 10 } }

  responses:
    Item:
      description: The item.
      content:
        application/json:
          schema: { $ref: "#/components/schemas/Item" }
    Items:
      description: One page of items.
      headers:
        X-Total-Count: { schema: { type: integer } }
      content:
        application/json:
          schema: { type: array, items: { $ref: "#/components/schemas/Item" } }
    Member:
      description: The member.
      content:
        application/json:
          schema: { $ref: "#/components/schemas/Member" }
    Loan:
      description: The loan.
      content:
        application/json:
          schema: { $ref: "#/components/schemas/Loan" }
    Loans:
      description: One page of loans.
      content:
        application/json:
          schema:
            type: object
            properties:
              loans: { type: array, items: { $ref: "#/components/schemas/Loan" } }
              next_cursor: { type: [string, "null"] }
    Report:
      description: The report, finished or not.
      content:
        application/json:
          schema: { $ref: "#/components/schemas/Report" }

  schemas:
    Category: { type: string, enum: [garden, woodwork, decorating, cleaning] }
    ItemFields:
      type: object
      properties:
        name: { type: string, maxLength: 80 }
        description: { type: string }
        category: { $ref: "#/components/schemas/Category" }
        branch_id: { type: string, description: The branch that keeps it. }
        deposit_cents: { type: integer, minimum: 0, description: "What a borrower leaves, in cents." }
    Item:
      allOf:
        - $ref: "#/components/schemas/ItemFields"
        - type: object
          required: [name, category, branch_id]
          properties:
            id: { type: string, readOnly: true, examples: [itm_7k2f] }
            available: { type: boolean, readOnly: true }
            locked: { type: boolean, readOnly: true }
    Review:
      type: object
      required: [rating]
      properties:
        id: { type: string, readOnly: true }
        card_number: { type: string, readOnly: true }
        rating: { type: integer, minimum: 1, maximum: 5 }
        text: { type: string }
    Repair:
      type: object
      properties:
        id: { type: string }
        date: { type: string, format: date }
        summary: { type: string }
    Branch:
      type: object
      properties:
        id: { type: string, examples: [brn_q4x8] }
        name: { type: string }
        opening_hours: { type: string }
    Member:
      type: object
      properties:
        card_number: { type: string }
        role: { type: string, enum: [borrower, keeper] }
        door_password: { type: string, description: Opens the sheds out of hours. }
    Loan:
      type: object
      required: [card_number, branch_id, due_date]
      properties:
        id: { type: string, readOnly: true }
        status: { type: string, enum: [open, closed], readOnly: true }
        card_number: { type: string, description: The member who borrows. }
        branch_id: { type: string, description: The branch that lends. }
        due_date: { type: string, format: date }
    LoanLine:
      type: object
      required: [item_id]
      properties:
        id: { type: string, readOnly: true }
        item_id: { type: string }
        note: { type: string, description: Its condition when it left. }
    Report:
      type: object
      properties:
        id: { type: string }
        status: { type: string, enum: [running, succeeded, failed] }
        rows:
          type: array
          items:
            type: object
            properties:
              name: { type: string }
              times_borrowed: { type: integer }
