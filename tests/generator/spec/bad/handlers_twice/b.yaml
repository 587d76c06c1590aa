handlers: shelf.main
