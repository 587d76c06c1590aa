verbset: 1
name: shelf
version: 2
