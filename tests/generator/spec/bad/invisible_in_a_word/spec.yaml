verbset: "1"
name: shelf
ops:
  lend:
    description​: Lend.
    reach: public 
    effect: write
