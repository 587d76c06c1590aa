verbset: 1
name: my shelf
types:
  2D: string
ops:
  lend-book: {reach: public, effect: read}
