"""What datasets mean, and how they are put together."""
