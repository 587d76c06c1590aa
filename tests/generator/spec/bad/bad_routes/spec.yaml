verbset: 1
name: shelf
ops:
  lend: {reach: public, effect: write, http: GET /loans}
  find: {reach: public, effect: read, http: GET /books?title=x}
  show: {reach: public, effect: read, args: {id: integer}, http: "GET /books/{isbn}"}
  scan: {reach: public, effect: read, args: {cover: string}, returns: string, http: {route: PUT /covers, body: cover, status: 204}}
  some: {reach: public, effect: read, args: {ids: {items: integer}}, http: "GET /shelves/{ids}"}
