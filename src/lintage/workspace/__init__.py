"""The owner of a run: it opens an input, and reads, judges, traces and refreshes it."""
