"""The handlers of the `verbset` command, whose ops are in schema/."""
