"""Datasets files: hand-written YAML, for platforms with no metadata tool of their own."""
