verbset: 1
name: shelf
ops:
  lend:
    reach: public
    effect: read
    confirm: {title} goes. Sure?
