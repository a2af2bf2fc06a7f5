"""Rendering dbt models without dbt."""
