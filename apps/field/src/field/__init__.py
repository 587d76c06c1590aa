"""Agents that coordinate through a shared field of signals."""
