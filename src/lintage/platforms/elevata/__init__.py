"""elevata's metadata repositories, 1.0 and later, read without Django."""
