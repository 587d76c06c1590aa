"""`verbset diff`: what a change to a spec breaks, for whom, and what it exposes."""
