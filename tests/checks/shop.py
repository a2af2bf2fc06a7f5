"""A small project on DuckDB, with `orders` read by `report`."""

import json
from contextlib import closing
from datetime import timedelta

import duckdb

from lintage.api import checks
from tests.support import node, write, write_manifest


def execute(path, script):
    with closing(duckdb.connect(str(path))) as connection:
        connection.execute(script)


class Shop:
    def __init__(self, folder):
        self.database = folder / "shop.duckdb"
        self.url = f"duckdb:///{self.database}"
        nodes = [
            node("orders", schema="main"),
            node("report", schema="main", parents=["model.shop.orders"], meta={"owner": "Ana"}),
        ]
        self.manifest = write_manifest(folder, nodes)
        self.sql("create table orders as select 1 as id, 'a' as code; create table report (n int)")
        self.suite = checks.open_checks(warehouse=self.url)

    def sql(self, script):
        execute(self.database, script)

    def add(self, kind, **settings):
        [check] = checks.add(self.suite, kind, "orders", **settings).new
        return check.name

    def run(self, **options):
        [result] = checks.run(self.suite, **options).results
        return result

    def subscribe(self, *subscribers):
        checks.save_group(self.suite, checks.Group(name="ops", subscribers=subscribers))


def write_run_results(statuses, finished, which="build", invocation="one", seconds=60):
    timing = [
        {
            "started_at": (finished - timedelta(seconds=seconds)).isoformat(),
            "completed_at": finished.isoformat(),
        }
    ]
    document = {
        "metadata": {
            "dbt_schema_version": "https://schemas.getdbt.com/dbt/run-results/v6.json",
            "invocation_id": invocation,
        },
        "args": {"which": which},
        "results": [
            {"unique_id": f"model.shop.{name}", "status": status, "timing": timing}
            for name, status in statuses.items()
        ],
    }
    write(".", {"target/run_results.json": json.dumps(document)})
