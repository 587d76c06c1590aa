verbset: 1
name: shelf
ops:
  lend: {reach: public, effect: read, returns: {type: text, maxLength: 9}}
  scan: {reach: public, effect: read, returns: {type: bytes, contentMediaType: png}}
  test: {reach: public, effect: read, returns: {properties: {passed: boolean}}, cli: {ok: pased}}
  page: {reach: public, effect: read, returns: {type: text, contentMediaType: text/html; charset=latin1}}
