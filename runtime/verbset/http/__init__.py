"""The HTTP surface: routes, statuses and guards, with no server library in them."""
