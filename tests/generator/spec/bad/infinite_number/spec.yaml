verbset: 1
name: shelf
types:
  Price: {type: number, maximum: .inf}
