"""`verbset verify`: drives a generated package's real surfaces, and holds them to the spec."""
