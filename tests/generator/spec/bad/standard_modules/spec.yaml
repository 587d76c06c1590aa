verbset: 1
name: time
lifespan: contextlib:nullcontext
ops:
  now: {reach: public, effect: read}
  send: {reach: public, effect: write, handler: "email.tools:send"}
