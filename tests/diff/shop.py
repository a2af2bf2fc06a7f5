"""A small dbt project in git, for tests of what `diff` says about edits to real files."""

from tests.repository import start
from tests.support import write

ORDERS = "select id, region, price as amount, note from {{ source('crm', 'people') }}"
SOURCES = """\
sources:
  - name: crm
    tables:
      - name: people
        columns: [{name: id}, {name: region}, {name: price}, {name: note}]
"""
BOARD = """\
exposures:
  - name: board
    type: dashboard
    owner: {name: Finance}
    depends_on: ["ref('revenue')"]
"""
FILES = {
    "dbt_project.yml": "name: shop\nprofile: shop\n",
    "profiles.yml": "shop: {target: dev, outputs: {dev: {type: duckdb}, prod: {type: duckdb}}}",
    "models/sources.yml": SOURCES,
    "models/board.yml": BOARD,
    "models/orders.sql": ORDERS,
    "models/revenue.sql": "select region, sum(amount) as total from {{ ref('orders') }} group by 1",
    "models/regions.sql": "select distinct region from {{ ref('orders') }}",
}
IN_CENTS = {"models/orders.sql": ORDERS.replace("price", "price * 100")}
WITHOUT_AMOUNT = {"models/orders.sql": ORDERS.replace("price as amount, ", "")}


def branch(edits, more_files=None):
    """Commit the project to main, and make these edits on a branch."""
    write(".", FILES | (more_files or {}))
    start()
    write(".", edits)
