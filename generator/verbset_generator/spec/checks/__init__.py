"""What a spec of the right shape can still get wrong."""
