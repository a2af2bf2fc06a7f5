"""Settings, and the conventions that they describe."""
