verbset: 1
name: pydantic
version: 0.1.0
handlers: pydantic.handlers

types:
  Cat:
    additionalProperties: true
    properties:
      pet_type: {const: cat}
      lives: {type: integer, default: 9}

  Colour:
    enum: [red, 'NO']

  Dog:
    description: A dog, and its litter.
    additionalProperties: true
    properties:
      pet_type: {const: dog}
      pups: {type: array, items: Dog, default: []}

  PageCat:
    additionalProperties: true
    properties:
      items: {type: array, items: Cat}

ops:
  adopt:
    description: |-
      Adopt a pet.

          Args:
              pet: Which one.
    reach: public
    effect: destructive
    input:
      additionalProperties: true
      properties:
        pet: {oneOf: [Cat, Dog], tag: pet_type}
        colour: {type: Colour, default: red}
        collar: {type: Colour, default: 'NO', description: The collar's colour.}
        friend: {type: Dog, nullable: true, default: null}
        born: {type: string, format: date, nullable: true, default: null}
        name: {type: string, optional: true}
        fee: {anyOf: [number, string], default: '0'}
        tags: {type: array, items: string, uniqueItems: true, optional: true}
        spot: {type: array, items: integer, minItems: 2, maxItems: 2, optional: true}
        stock:
          optional: true
          properties:
            red: {type: integer, optional: true}
            'NO': {type: integer, optional: true}
        token: {type: string, format: password, optional: true}
        chip: {type: string, pattern: '^(?<n>[0-9]+)$', optional: true}
    returns:
      additionalProperties: true
      properties:
        result: {type: array, items: PageCat}

  paint:
    description: Paint a kennel.
    reach: public
    effect: write
    input:
      additionalProperties: true
      properties:
        kennel:
          additionalProperties: true
          properties:
            walls: Colour
    returns: content

  import:
    description: Import a litter.
    reach: public
    effect: destructive
    input:
      description: A dog, and its litter.
      additionalProperties: true
      properties:
        pet_type: {const: dog}
        pups: {type: array, items: Dog, default: []}
    returns: content

# adopt : wrote effect: destructive, which MCP assumes without a hint
# adopt /inputSchema/properties/pet: dropped discriminator, which has no effect in this draft of JSON Schema
# adopt /inputSchema/properties/chip: wrote the pattern as ECMAScript does: ^(?<n>[0-9]+)$
# adopt /inputSchema/properties/pet: dropped title, which repeats a name
# adopt /inputSchema/properties/born: dropped title, which repeats a name
# adopt /inputSchema/properties/name: dropped title, which repeats a name
# adopt /inputSchema/properties/name: dropped the default null, which breaks its own type
# adopt /inputSchema/properties/fee: dropped title, which repeats a name
# adopt /inputSchema/properties/tags: dropped title, which repeats a name
# adopt /inputSchema/properties/spot: dropped title, which repeats a name
# adopt /inputSchema/properties/stock: dropped title, which repeats a name
# adopt /inputSchema/properties/token: dropped writeOnly, which a spec has no place for
# adopt /inputSchema/properties/token: dropped title, which repeats a name
# adopt /inputSchema/properties/chip: dropped title, which repeats a name
# adopt /inputSchema: dropped title, which repeats a name
# adopt /inputSchema/$defs/Colour: dropped title, which repeats a name
# adopt /inputSchema/$defs/Dog/properties/pet_type: dropped title, which repeats a name
# adopt /inputSchema/$defs/Dog/properties/pups: dropped title, which repeats a name
# adopt /inputSchema/$defs/Dog: dropped title, which repeats a name
# adopt /inputSchema/$defs/Cat/properties/pet_type: dropped title, which repeats a name
# adopt /inputSchema/$defs/Cat/properties/lives: dropped title, which repeats a name
# adopt /inputSchema/$defs/Cat: dropped title, which repeats a name
# adopt /outputSchema/properties/result: dropped title, which repeats a name
# adopt /outputSchema: dropped title, which repeats a name
# adopt /outputSchema: dropped x-fastmcp-wrap-result, which a spec has no place for
# adopt /outputSchema/$defs/Page_Cat_/properties/items: dropped title, which repeats a name
# adopt /outputSchema/$defs/Page_Cat_: dropped title, which repeats a name
# adopt : dropped _meta, which a spec has no place for
# paint /inputSchema/properties/kennel/properties/walls: read #/$defs/Colour from the schema around it
# import : wrote effect: destructive, which MCP assumes without a hint
# import /inputSchema/properties/pet_type: dropped title, which repeats a name
# import /inputSchema/properties/pups: dropped title, which repeats a name
# import /inputSchema: dropped title, which repeats a name
