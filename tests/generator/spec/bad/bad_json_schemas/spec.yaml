verbset: 1
name: shelf
types:
  Invalid: {jsonSchema: {properties: {year: {minimum: soon}}}}
  Remote: {jsonSchema: {$ref: 'https://example.invalid/book.json'}}
  Dangling: {jsonSchema: {items: {$ref: '#/$defs/book'}}}
  Circular: {jsonSchema: {allOf: [{$ref: '#'}]}}
  Older: {jsonSchema: {$schema: 'http://json-schema.org/draft-04/schema#'}}
  Pattern: {jsonSchema: {patternProperties: {'(': true}}}
