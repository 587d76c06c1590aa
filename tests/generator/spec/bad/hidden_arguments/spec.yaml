verbset: 1
name: shelf
settings:
  branch: string
ops:
  export:
    reach: public
    effect: write
    args:
      url: {type: string, optional: true}
      path: {type: string, optional: true, reach: host}
      dest: {type: string, default: /srv/shelf, reach: operator}
    exactly_one_of: [[url, path]]
    confirm: Write to {dest}?
  find:
    reach: public
    effect: read
    args:
      id: {type: integer, optional: true}
      branch: {type: string, optional: true, setting: branch}
    exactly_one_of: [[id, branch]]
