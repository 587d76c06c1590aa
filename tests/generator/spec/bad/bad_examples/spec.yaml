verbset: 1
name: shelf
ops:
  lend:
    reach: public
    effect: read
    args:
      title: {type: string, examples: [Emma, 1984]}
    examples:
      - args: {titel: Emma}
