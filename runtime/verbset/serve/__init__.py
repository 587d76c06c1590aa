"""Assembles the surfaces into running servers. Only here do they meet."""
