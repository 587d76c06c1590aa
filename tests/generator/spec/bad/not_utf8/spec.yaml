verbset: 1
name: shelf
description: Café books
