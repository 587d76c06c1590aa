# One of each thing that a model can hold. `expected/` has the models and schemas made of it.
verbset: 1
name: golden
handlers: golden_handlers

types:
  Priority: {enum: [low, normal, urgent], description: How soon.}
  Shelf:
    description: A place for books, and for further shelves.
    properties:
      name: {type: string, minLength: 1}
      shelves: {type: array, items: Shelf, default: []}
  Nested: {anyOf: [string, {type: array, items: Nested}]}
  Shape:
    oneOf:
      - properties: {kind: {const: circle}, radius: {type: number, exclusiveMinimum: 0}}
      - properties: {kind: {enum: [square, box]}, side: integer}

ops:
  shelve:
    description: Put a book away.
    reach: public
    effect: write
    args:
      title: {type: string, minLength: 3, pattern: "^\\S", description: As on the spine.}
      priority: {type: Priority, default: normal}
      copies: {type: integer, minimum: 1, multipleOf: 2, optional: true}
      edition: {enum: [1, 2], nullable: true, default: null}
      from: {type: string, format: date, default: 2031-03-04}
      loanPeriod: {type: string, format: duration, optional: true, nullable: true}
      cover: {type: bytes, optional: true}
      labels: {type: array, items: string, uniqueItems: true, maxItems: 3, default: []}
      prices: {additionalProperties: number, optional: true}
      shape: {type: Shape, optional: true}
      notes: {type: Nested, optional: true}
      options:
        default: {dryRun: true}
        additionalProperties: integer
        properties:
          dryRun: {type: boolean, default: false}
      corner:
        optional: true
        jsonSchema:
          type: array
          prefixItems: [{$ref: "#/$defs/metres"}, {type: string}]
          $defs: {metres: {type: number, minimum: 0}}
    returns: Shelf
