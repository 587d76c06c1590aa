verbset: 1
name: shelf
package: json
handlers: shelf.import
types:
  text: string
errors:
  timeout:
ops:
  serve: {reach: public, effect: read}
  alive: {reach: public, effect: read, http: GET /health}
  lend: {reach: public, effect: read, args: {raw: {type: boolean, flag: json}}}
