verbset: 1
name: shelf
ops:
  lend:
    reach: public
    effect: read
    args:
      shelf: {type: string, positional: true, optional: true}
      titles: {items: string, positional: true}
      reader: {type: string, positional: true}
