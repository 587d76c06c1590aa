verbset: 1
name: shelf
ops:
  lend:
    reach: public
    effect: write
    args:
      id: integer
      tags: {items: string, default: [], x-mcp-header: Tags}
    mcp: {resource: 'shelf://loans', task: required, ask: [id, tags]}
  show: {reach: public, effect: read, args: {a: string, b: string}, mcp: {resource: 'shelf://{a}{b}'}}
