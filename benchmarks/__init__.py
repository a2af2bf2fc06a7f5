"""Whole processes, timed side by side in one run. `make bench` runs them."""
