"""Every decision about a call, made once for all surfaces. Start at `dispatcher`."""
