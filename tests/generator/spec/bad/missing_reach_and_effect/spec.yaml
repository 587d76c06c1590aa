verbset: 1
name: shelf
ops:
  lend: {description: Lend a book.}
  give:
