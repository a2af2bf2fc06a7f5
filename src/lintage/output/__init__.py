"""Text that is safe to send to a terminal, a CI log or a comment."""
