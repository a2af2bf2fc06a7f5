"""Readers translate a platform's metadata into a `Project`."""
