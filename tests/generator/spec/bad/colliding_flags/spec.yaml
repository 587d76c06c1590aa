verbset: 1
name: shelf
ops:
  lend:
    reach: public
    effect: read
    args:
      title: {type: string, short: t, flag: name}
      tag: {type: string, short: t}
      author: {type: string, flag: name}
