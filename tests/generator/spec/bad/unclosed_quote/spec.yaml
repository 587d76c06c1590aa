verbset: 1
name: shelf
description: "Books
version: 1
