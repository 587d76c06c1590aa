verbset: 1
name: shelf
mcp: {aliases: [agent]}
settings:
  loan_days: integer
  loan-days: integer
types:
  book_list: string
  BookList: string
  LendArgs: string
ops:
  lend: {reach: public, effect: read, cli: {aliases: [out]}, args: {id: integer}, http: "GET /books/{id}"}
  Lend: {reach: public, effect: read}
  out: {reach: public, effect: read}
  agent: {reach: public, effect: read}
  find: {reach: public, effect: read, args: {isbn: string}, http: "GET /books/{isbn}", mcp: {name: lend}}
  get_book: {reach: public, effect: read}
  getBook: {reach: public, effect: read}
