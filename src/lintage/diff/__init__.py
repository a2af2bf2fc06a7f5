"""What differs between two states of a project, and what that would break."""
