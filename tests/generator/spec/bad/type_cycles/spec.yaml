verbset: 1
name: shelf
types:
  A: B
  B: {anyOf: [A, string]}
  Chain:
    properties:
      next: Chain
