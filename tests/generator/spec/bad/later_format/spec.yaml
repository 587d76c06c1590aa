verbset: 2
name: shelf
