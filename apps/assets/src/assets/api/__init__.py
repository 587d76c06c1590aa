"""`assets-api`: the data, and every decision about who sees it."""
