"""A DuckDB file. It has one writer or many readers, so close Lintage's connection to `execute`."""

import tempfile
from contextlib import contextmanager
from pathlib import Path

import duckdb

from tests.engines import Server


@contextmanager
def running():
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "warehouse.duckdb")

        def execute(sql):
            with duckdb.connect(path) as session:
                session.execute("SET TimeZone = 'UTC'")
                session.execute(sql)

        execute("CREATE SCHEMA checked")
        yield Server(f"duckdb:///{path}", "warehouse", "checked", "duckdb", execute)
