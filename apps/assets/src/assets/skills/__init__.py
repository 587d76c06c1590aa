"""A skill as a folder, as an archive and as an installation."""
