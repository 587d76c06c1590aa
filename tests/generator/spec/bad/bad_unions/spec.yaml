verbset: 1
name: shelf
types:
  Book: {properties: {kind: {const: book}}}
  Tape: {properties: {kind: {enum: [tape, book]}}}
  Map: {properties: {scale: integer}}
  Untagged: {oneOf: [Book, Map]}
  Overlapping: {oneOf: [Book, Tape], tag: kind}
  Lacking: {oneOf: [Book, Map], tag: kind}
  Scalars: {oneOf: [string, integer]}
