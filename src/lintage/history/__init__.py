"""The store of results, scores and alerts."""
