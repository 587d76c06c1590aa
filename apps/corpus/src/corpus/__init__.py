"""Collect documents from folders and websites, then search them."""
