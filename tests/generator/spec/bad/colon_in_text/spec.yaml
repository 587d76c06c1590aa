verbset: 1
name: shelf
description: Books: lent and returned
