verbset: 1
name: shelf
settings:
  pin: {type: string, secret: true}
ops:
  lend:
    reach: public
    effect: read
    job: true
    args:
      pin: {type: string, setting: pin}
