verbset: 1
name: shelf
settings:
  title: string
errors:
  not_found:
ops:
  lend:
    reach: public
    effect: read
    args:
      title: {type: string, setting: titel}
    errors: [not_fuond]
    confirm: Lend {book}?
    exactly_one_of: [[title, isbn]]
