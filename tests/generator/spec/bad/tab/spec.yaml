verbset: 1
name: shelf
ops:
	lend: {}
