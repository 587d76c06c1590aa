verbset: 1
name: shelf
ops:
  lend:
    reach: public
    effect: read
    input:
      additionalProperties: true
      properties:
        path: {type: string, reach: host}
