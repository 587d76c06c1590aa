verbset: 1
name: shelf
ops:
  forget:
    reach: public
    effect: destructive
    args:
      pin: {type: string, secret: true}
    http: DELETE /loans
