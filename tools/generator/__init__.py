"""Seeded dbt projects that use every feature that Lintage reads, and that dbt accepts."""
