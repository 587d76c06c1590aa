verbset: 1
name: zod
version: 0.1.0
handlers: zod.handlers

types:
  Extra:
    anyOf:
      - string
      - number
      - boolean
      - {type: array, items: Extra}
      - {type: object, additionalProperties: Extra}
    nullable: true

  From:
    description: Where it starts
    properties:
      lat: {type: number, minimum: -90, maximum: 90}
      lon: number

  Shape:
    anyOf:
      - properties:
          kind: {const: circle}
          radius: {type: number, exclusiveMinimum: 0}
      - properties:
          kind: {const: group}
          of: {type: array, items: Shape}

ops:
  plan_trip:
    description: Plan a trip between two places.
    reach: public
    effect: read
    args:
      from: From
      to: {type: From, description: Where it ends}
      via: {type: array, items: From, maxItems: 5, optional: true}
      ceiling: {type: number, minimum: -90, maximum: 90, optional: true}
      note: {type: string, nullable: true, optional: true}
      seat: {anyOf: [string, number], optional: true}
      corner: {type: array, items: number, minItems: 2, maxItems: 2, optional: true}
      fares:
        optional: true
        properties:
          adult: {type: number, optional: true}
          child: {type: number, optional: true}
      mode: {enum: [rail, 'on', '12:30'], default: rail}
      stops: {enum: [1, 2, many], optional: true}
      anything: {type: any, optional: true}
    returns: content
    mcp: {name: plan-trip}

  draw:
    description: Draw shapes.
    reach: public
    effect: write
    args:
      shape: Shape
      both:
        optional: true
        additionalProperties: true
        properties:
          a: string
          b: {type: integer, optional: true}
      id: {optional: true, jsonSchema: {type: string, allOf: [{pattern: ^sh}, {pattern: '[0-9]$'}]}}
    returns: content

  book:
    description: Book a seat.
    reach: public
    effect: write
    input:
      additionalProperties: true
      properties:
        count: {type: integer, minimum: -9007199254740991, maximum: 9007199254740991, default: 1}
        email: {type: string, pattern: '^(?!\.)[a-z.]+@[a-z]+\.[a-z]{2,}$', format: email}
        labels: {type: object, additionalProperties: true, optional: true}
        extra: {type: Extra, optional: true}
        pair:
          optional: true
          jsonSchema: {type: array, prefixItems: [{type: string}, {type: number}]}
        pay:
          optional: true
          tag: by
          oneOf:
            - additionalProperties: true
              properties:
                by: {const: card}
                number: string
            - additionalProperties: true
              properties:
                by: {const: cash}
    returns: content

  ping:
    description: Check the line.
    reach: public
    effect: read
    input: {type: object, additionalProperties: true}
    returns: content

# plan-trip /inputSchema/properties/corner: wrote the list in items as prefixItems
# plan-trip : gave the op a Python name, and kept the tool's in mcp.name
# draw /inputSchema/properties/id: kept as jsonSchema, because of pattern in two parts of allOf
# book /inputSchema/properties/pair: kept as jsonSchema, because of prefixItems
# book : dropped execution, which a spec has no place for
