"""Runs the official MCP conformance suite against an ordinary application."""
