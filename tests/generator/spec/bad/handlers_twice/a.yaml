verbset: 1
name: shelf
handlers: shelf.main
