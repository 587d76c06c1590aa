"""verbset beside its peers, on the same ops. `make bench` runs it."""
