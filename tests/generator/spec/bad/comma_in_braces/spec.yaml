verbset: 1
name: shelf
ops:
  lend:
    reach: public
    effect: read
    args:
      title: {type: string, description: one, two}
      year: {type: integer, minimum:1}
