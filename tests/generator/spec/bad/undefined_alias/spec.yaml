verbset: 1
name: shelf
types:
  Book: *book
