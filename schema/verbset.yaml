verbset: 1
name: verbset
version: 0.1.0
description: Declare an operation once; get a library call, a command, an HTTP route and an MCP tool.

types:
  Problem:
    description: Something wrong with a spec, or with what was generated from it.
    properties:
      file: string
      line: integer
      column: integer
      severity: {enum: [error, warning]}
      code: string
      message: string
      hint: string
  Report:
    properties:
      ok: {type: boolean, description: False if any problem is an error.}
      problems: {type: array, items: Problem}
      summary: string

ops:
  check:
    description: Report every problem in a spec.
    reach: public
    effect: read
    handler: verbset_generator.commands.check:check
    args:
      spec: {type: string, default: schema, positional: true, description: A spec file or folder.}
    returns: Report
    cli: {render: "verbset_generator.commands.check:render", pipe: text, ok: ok}

  generate:
    description: Write the package that a spec describes.
    reach: host
    effect: write
    handler: verbset_generator.commands.generate:generate
    args:
      spec: {type: string, default: schema, positional: true, description: A spec file or folder.}
      out: {type: string, default: generated, description: The folder to put the package in.}
      check: {type: boolean, default: false, description: Write nothing; fail if the package is out of date.}
    returns: Report
    cli: {render: "verbset_generator.commands.check:render", pipe: text, ok: ok}
