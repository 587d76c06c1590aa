verbset: 1
name: shelf
types:
  Code: {type: string, pattern: '(?P<shelf>a'}
