handlers: shelf.other
