"""The process that `verify` starts: a generated package's own `main`, with recorders for handlers.

The swap happens here, in the generator, before `main` runs. The runtime has no such mode, so no
request, flag or variable can turn it on in a real server.
"""
