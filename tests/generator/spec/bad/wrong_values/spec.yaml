verbset: 1
name: shelf
lifespan: shelf.store.open
limits: {per_caller: 120, request_bytes: 4 MiB}
errors:
  gone: {status: 200, description: 404}
ops:
  lend:
    reach: pubic
    effect: delete
    errors: gone
    job: yes
    timeout: 0
    http: /books
    description: #1 op
    args:
      title: {type: string, short: -t}
