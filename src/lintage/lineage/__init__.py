"""Working with SQL itself, apart from any connection."""
