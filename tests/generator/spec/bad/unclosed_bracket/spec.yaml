verbset: 1
name: shelf
types:
  Genre: {enum: [poem, play}
