verbset: 1
name: shelf
ops:
  lend:
      reach: public
    effect: read
