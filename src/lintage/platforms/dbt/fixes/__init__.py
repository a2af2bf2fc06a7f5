"""Edits to a dbt project's YAML that need no judgement.

A fix changes a file's composed nodes (`document`). Those changes are then spliced into its text
(`splicing`), and the result is read back and compared with the nodes.
"""
