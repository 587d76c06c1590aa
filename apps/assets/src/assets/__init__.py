"""Governed prompts, skills and knowledge, delivered under OAuth."""
