verbset: 1
name: go
version: 0.1.0
handlers: go.handlers

types:
  Phase:
    enum: [Pending, Running, Succeeded, Failed, Unknown]

  Target:
    properties:
      namespace: {type: string, optional: true}
      name: string

  V1Target:
    properties:
      kind: {enum: [Deployment, Job], optional: true}
      name: string

ops:
  listPods:
    title: Pods
    description: List pods.
    reach: public
    effect: read
    idempotent: false
    open_world: true
    args:
      namespaces: {type: array, items: string, nullable: true, description: where to look}
      limit: {type: integer, minimum: 0, maximum: 4294967295, optional: true}
      selector: {type: object, additionalProperties: string, nullable: true, optional: true}
      raw: {type: any, optional: true}
      name: {type: string, pattern: '(?i:^[A-Za-z][a-z0-9-]*$)', optional: true}
      since: {type: string, format: date-time, optional: true}
      wide: {type: boolean, optional: true}
    returns: content

  pods_scale:
    description: Scale a workload.
    reach: public
    effect: write
    args:
      target: V1Target
      replicas: integer
      ports:
        optional: true
        jsonSchema:
          type: object
          patternProperties: {'^[0-9]+$': {type: string}}
          additionalProperties: false
      env: {type: object, additionalProperties: string, optional: true}
    returns: content
    mcp: {name: pods.scale}

  label:
    description: Label and annotate workloads.
    reach: public
    effect: write
    args:
      targets: {type: array, items: Target}
      except: {type: Target, optional: true, description: one to pass over}
      phase: {type: Phase, default: Running}
      until: {type: Phase, optional: true}
    returns: content

  serve:
    description: Forward a port.
    reach: public
    effect: destructive
    input: {type: object, additionalProperties: true}
    returns: content
    cli: {name: serve-tool}

# listPods /annotations: dropped destructiveHint from a read-only tool
# listPods /inputSchema/properties/name: wrote the pattern as ECMAScript does: (?i:^[A-Za-z][a-z0-9-]*$)
# listPods /inputSchema/properties/wide: dropped the default "false", which breaks its own type
# pods.scale /inputSchema/properties/ports: kept as jsonSchema, because of patternProperties
# pods.scale : gave the op a Python name, and kept the tool's in mcp.name
# serve : wrote effect: destructive, which MCP assumes without a hint
# serve /inputSchema: dropped properties, whose value JSON Schema does not allow
# serve /inputSchema: dropped required, whose value JSON Schema does not allow
# serve : named its command serve-tool, since serve is reserved
