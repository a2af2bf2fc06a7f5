"""The public functions. The command line is a thin caller of these."""
