verbset: 1
name: library
version: 1.10
description: Lends books.
package: lending
handlers: library.handlers
lifespan: library.store:open
lenient: true

mcp:
  prefix: lib_
  instructions: Find a book before you lend it.
  discovery: true
  invalid_arguments: protocol_error
  aliases: [mcp-server, --mcp]
  on_start: library.start:greet
settings:
  branch: {type: string, default: main, normalize: "library.branches:normalize"}
  pin: {type: string, optional: true, secret: true}
doctor:
  reach: operator
  checks: {catalogue: "library.checks:catalogue"}
jobs:
  reach: {history: public}
authenticate: library.keys:check
interceptors: ["library.tracing:trace"]
audit: {arguments: all}
limits: {request_bytes: 1000, nesting: 20, in_flight: 8, per_caller: 5/minute, per_process: 9/second}
schedules:
  nightly: {op: purge, args: {days: 30}, cron: 0 3 * * *, zone: Europe/Oslo, jitter: 300, catch_up: true, confirm: true}

types:
  Genre: {enum: [poem, play, null]}
  Book:
    description: A book, with its sequels.
    properties:
      kind: {const: book}
      title: {type: string, minLength: 1, pattern: '^\S', examples: [Café stories]}
      genre: {type: Genre, default: poem}
      due: {type: string, format: date, default: 2031-03-04}
      sequels: {items: Book, uniqueItems: true, optional: true}
  Tape:
    properties:
      kind: {const: tape}
      minutes: {anyOf: [{type: number, exclusiveMinimum: 0}, string, null]}
  Item: {oneOf: [Book, Tape]}
  Counts: {additionalProperties: integer, maxProperties: 9}
  Query:
    jsonSchema:
      type: object
      properties: {not: {$ref: "#"}, word: {$ref: "#/$defs/word"}}
      $defs: {word: {type: string, pattern: "^[a-z]+$"}}

errors:
  on_loan: {status: 409, exit: 3, description: Someone has it., data: {properties: {until: string}}}

ops:
  lendItem:
    description: Lend an item.
    title: Lend
    group: Loans
    reach: public
    effect: write
    idempotent: true
    open_world: false
    args:
      id: {type: integer, optional: true, positional: true, audit: true}
      isbn: {type: string, optional: true, short: i, flag: code, complete: "library.isbn:complete"}
      branch: {type: string, setting: branch, x-mcp-header: Branch}
      pin: {type: string, optional: true, setting: pin}
      ledger: {type: string, optional: true, reach: host}
    exactly_one_of: [[id, isbn]]
    returns: Item
    errors: [on_loan]
    scopes: [loans]
    attach: true
    timeout: 2.5
    cli: {name: item lend, aliases: [out], render: "library.show:item", pipe: text}
    http: {route: POST /loans, status: 201}
    mcp: {name: lend, ask: [isbn]}
    examples:
      - {args: {id: 7}, description: By number.}
  cover:
    description: Show a cover.
    reach: public
    effect: read
    args: {id: integer}
    returns: {type: bytes, contentMediaType: image/png}
    http: "GET /covers/{id}"
    mcp: {tool: false, resource: "library://covers/{id}"}
  import:
    description: Add the items in a file.
    reach: public
    effect: write
    job: true
    request_bytes: 9000
    args: {file: bytes}
    returns: {properties: {passed: boolean, counts: Counts}}
    cli: {ok: passed}
    http: {route: PUT /items, body: file}
    mcp: {task: required}
  search:
    description: Suggest what to read.
    deprecated: Ask a librarian.
    reach: public
    effect: read
    handler: library.search:run
    input: Query
    returns: text
    cli: false
    http: false
    mcp: {prompt: suggest}
  purge:
    description: Forget old loans.
    reach: operator
    effect: destructive
    exclusive: true
    confirm: Forget loans older than {days} days?
    args: {days: integer}
