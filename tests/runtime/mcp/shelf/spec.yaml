verbset: 1
name: shelf
version: 2.1.0
handlers: shelf_handlers
lifespan: shelf_handlers:open_shelf
mcp: {instructions: Books are numbered from 1., discovery: true, aliases: [--mcp-server]}

types:
  Genre: {enum: [poetry, prose, science]}
  Book:
    properties: {id: integer, title: string}
  Reader:
    properties:
      name: {type: string, minLength: 2}
      genre: {type: Genre, default: prose}
      born: {type: string, format: date, optional: true}
      age: {type: integer, minimum: 0, optional: true}

errors:
  no_such_book: {status: 404}

ops:
  get_book:
    title: One book
    description: Show a book by its number.
    reach: public
    effect: read
    args:
      id: {type: integer, minimum: 1, complete: "shelf_handlers:numbers"}
    returns: Book
    errors: [no_such_book]
    mcp: {resource: "shelf://books/{id}"}
  rename_book:
    description: Give a book another title.
    reach: public
    effect: write
    args: {id: integer, title: string}
  burn_book:
    description: Destroy a book.
    reach: public
    effect: destructive
    confirm: Burn {title}?
    args: {title: string}
    returns: text
  about:
    description: What this shelf is.
    reach: public
    effect: read
    returns: text
    mcp: {tool: false, resource: "shelf://books/about"}
  cover:
    description: A cover picture.
    reach: public
    effect: read
    returns: {type: bytes, contentMediaType: image/png}
    mcp: {resource: "shelf://cover"}
  exhibit:
    description: Every kind of block.
    reach: public
    effect: read
    returns: content
    mcp: {resource: "shelf://exhibit", prompt: true}
  review:
    description: Ask for a review.
    reach: public
    effect: read
    args:
      title: {type: string, description: The book to review.}
      words: {type: integer, default: 100}
      genre: {type: Genre, default: prose}
    returns: text
    mcp: {tool: false, prompt: true}
  accounts:
    description: The purchase ledger.
    reach: operator
    effect: read
    args:
      year: {type: integer, default: 2030, complete: "shelf_handlers:numbers"}
    returns: text
  echo:
    description: Repeat a text.
    reach: public
    effect: read
    args:
      text: string
      extra: {type: object, additionalProperties: any, optional: true}
    returns: text
  route:
    description: Repeat values that headers carry too.
    reach: public
    effect: read
    args:
      region: {type: string, optional: true, x-mcp-header: Region}
      floor: {type: integer, optional: true, x-mcp-header: Floor}
      open: {type: boolean, optional: true, x-mcp-header: Open}
  count:
    description: Report progress.
    reach: public
    effect: read
    returns: {type: array, items: integer}
  enrol:
    description: Ask who the reader is, and then for a motto.
    reach: public
    effect: write
    returns: text
  poll:
    description: Ask two things at once.
    reach: public
    effect: read
    returns: text
  label:
    description: Write a label in a colour that the user picks.
    reach: public
    effect: read
    args:
      colour: {enum: [red, green], default: red}
    returns: text
    mcp: {ask: [colour]}
  wait:
    description: Wait until a file exists, and leave traces of how that went.
    reach: public
    effect: read
    args: {name: string}
    returns: text
  block:
    description: Wait in a thread until a file exists.
    reach: public
    effect: read
    args: {name: string}
    returns: text
  misbehave:
    description: Do what a server has to survive.
    reach: public
    effect: read
    args:
      how: {enum: [print, child_prints, child_reads, exit, raise]}
    returns: text
