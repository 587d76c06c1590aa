"""The command line: argv to a call, and its outcome to standard output and an exit status."""
