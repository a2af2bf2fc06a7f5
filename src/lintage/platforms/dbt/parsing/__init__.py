"""Reading a dbt project from its files, as `dbt parse` does.

Each file gives entries in the shape of a manifest's, and those are cached. They are then linked by
name, and translated into a project by the same code as a manifest. `reading.py` holds the steps.
"""
