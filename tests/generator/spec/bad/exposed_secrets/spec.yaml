verbset: 1
name: shelf
ops:
  lend:
    reach: public
    effect: read
    args:
      pin: {type: string, secret: true, audit: true}
    confirm: Use {pin}?
    http: GET /loans
    job: true
