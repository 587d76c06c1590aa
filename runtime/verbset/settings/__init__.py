"""An application's settings: from the environment, else the user's config file, else the spec.

Only `folders` is public.
"""
