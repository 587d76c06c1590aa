verbset: 1
name: shelf
types:
  A: {type: string, minimum: 1}
  B: {type: integer, pattern: a}
  C: {type: A, maxLength: 3}
  D: {enum: [a], minLength: 1}
  E: {type: string, enum: [a, 1]}
  F: {description: Something.}
  G: {type: integer, minimum: 2, maximum: 1}
  H: {anyOf: [A, B], tag: kind}
