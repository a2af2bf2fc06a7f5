"""Edits to a dbt project's YAML that need no judgement."""
