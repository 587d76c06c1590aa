"""`assets`: the stateless gateway, and the commands that log in to one."""
