verbset: 1
name: shelf
ops:
  lend:
    reach: operator
    effect: read
    http: POST /loans
    args: {filter: object}
