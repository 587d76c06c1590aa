verbset: 1
name: shelf
types:
  Book: string
ops:
  lend:
    reach: public
    effect: read
    args:
      a: str
      b: string?
      c: list[string]
      d: datetime
      e: Bok
      f: Magazine
      g:
