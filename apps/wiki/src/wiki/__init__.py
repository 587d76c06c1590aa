"""A Cosense wiki, read through the `cosense` command."""
