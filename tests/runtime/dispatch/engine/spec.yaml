verbset: 1
name: engine
handlers: engine_handlers
lifespan: engine_handlers:lifespan

errors:
  stalled: {status: 409}

ops:
  in_loop: &scripted
    description: Run the test's script as an async handler.
    reach: public
    effect: read
    returns: any
  in_thread: *scripted
  decorated: *scripted
  unwritten: *scripted
  timed_in_loop: {<<: *scripted, timeout: 0.05, handler: "engine_handlers:in_loop"}
  timed_in_thread: {<<: *scripted, timeout: 0.5, handler: "engine_handlers:in_thread"}
  stalling: {<<: *scripted, errors: [stalled], handler: "engine_handlers:in_loop"}
  text: {<<: *scripted, returns: text, handler: "engine_handlers:in_thread"}
  nothing:
    description: Run the test's script, which should return nothing.
    reach: public
    effect: read
    handler: engine_handlers:in_thread
  point:
    <<: *scripted
    returns: {properties: {from: integer, on: {type: string, format: date, optional: true}}}
    handler: engine_handlers:in_thread
  bytes_in_thread: &bytes
    <<: *scripted
    returns: {type: bytes, contentMediaType: image/png}
    handler: engine_handlers:in_thread
  bytes_in_loop: {<<: *bytes, handler: "engine_handlers:generate"}
  login:
    <<: *scripted
    args: {token: {type: string, secret: true}}
    handler: engine_handlers:in_thread
