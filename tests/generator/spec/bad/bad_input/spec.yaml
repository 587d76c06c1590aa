verbset: 1
name: shelf
ops:
  lend: {reach: public, effect: read, input: string}
  give: {reach: public, effect: read, args: {}, input: {properties: {}}}
