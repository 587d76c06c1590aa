verbset: 1
name: shelf
ops:
  lend:
    reach: public
    effect: read
    args:
      year: {type: integer, minimum: 1450, default: 0}
      edition: {type: string, default: 1.10}
      note: {type: string, default: null}
      due: {type: string, format: date, nullable: true, default: 2031-02-30}
      genre: {enum: [poem, play], default: peom}
      owner: {properties: {name: string}, default: {name: 7}}
