"""Writing a small dbt project into the working folder, and reading it from its files."""

from lintage import load_project
from tests.support import write

SETTINGS = "name: shop\nprofile: shop\n"
PROFILE = """
shop:
  target: dev
  outputs:
    dev: {type: duckdb, path: shop.duckdb, schema: sandbox}
    prod: {type: duckdb, path: warehouse.duckdb, schema: analytics}
"""


def read(files, settings="", **options):
    """`settings` go into dbt_project.yml."""
    write(".", {"dbt_project.yml": SETTINGS + settings, "profiles.yml": PROFILE} | files)
    return load_project(".", **options)
