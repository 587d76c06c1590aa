verbset: 1
name: shelf
ops:
  lend:
    reach: public
    effect: read
    args:
      year: {type: integer, minimun: 1}
      author: {first: string, last: string}
    retruns: string
errrors: {}
