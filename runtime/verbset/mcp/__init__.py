"""The Model Context Protocol. `server` has no I/O; `stdio` and `http` carry its messages."""
