verbset: 1
name: shelf
types:
  Genre: {enum: [poem], default: poem}
  Book:
    properties:
      title: {type: string, secret: true}
