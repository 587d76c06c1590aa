"""Specs in, packages out: load and check (`spec`), freeze (`model`), then `emit` and write."""
