"""The project and warehouse that the files in `files/` were written for."""

from tests.checks.shop import execute
from tests.support import node, write, write_manifest

WAREHOUSE = "duckdb:///shop.duckdb"

_ORDERS = "select 1 as id, 'A' as code, '' as note, '' as email, 10 as amount"
_MODELS = """
models:
  - name: orders
    description: What was bought.
    config:
      tags: [daily]
      meta: {team: ana@example.com, kind: fact, rows: One for each order, keyed_by: id}
    columns:
      - {name: id, description: The key.}
      - {name: code}
      - {name: note}
      - {name: email, description: The buyer's address., tags: [gdpr]}
  - name: customers
    config: {meta: {team: Support}}
  - name: report
    description: Sales by customer.
"""
_FILES = {
    "dbt_project.yml": "name: shop\n",
    ".github/CODEOWNERS": "* @shop/everyone\n",
    "models/schema.yml": _MODELS,
    "models/clean/orders.sql": _ORDERS,
    "models/clean/customers.sql": "select 1",
    "models/published/report.sql": "select 1 -- {{ ref('orders') }} {{ ref('customers') }}",
    "seeds/regions.csv": "",
    "seeds/schema.yml": "seeds: [{name: regions, description: By country.}]",
    "dbt_packages/extras/dbt_project.yml": "name: extras\n",
    "dbt_packages/extras/models/audit.sql": "select 1",
    "dbt_packages/extras/models/schema.yml": "models: [{name: audit, description: Who ran what.}]",
}


def write_project():
    """Its files, and a manifest that says where dbt built them. There is no profile."""
    write(".", _FILES)
    built = [
        node("orders", schema="main", raw_code=_ORDERS, tags=["daily"]),
        node("customers", schema="main"),
        node("report", schema="main", parents=["model.shop.orders", "model.shop.customers"]),
        node("audit", package="extras"),
    ]
    write_manifest(".", built, metadata={"adapter_type": "duckdb"})


def fill_warehouse(orders, *, missing_code=True, channel=True):
    """By default, as it stood on the last day of the history, which had 16 orders."""
    code = "if(i = 1, null, 'A')" if missing_code else "'A'"
    execute(
        "shop.duckdb",
        f"""
        create or replace table customers as select 1 as id;
        create or replace table report as select 1 as total;
        create or replace table orders as
        select i::int as id, 1 as customer_id, {code} as code, (i * 10)::int as amount,
            timestamp '2025-03-01' as placed_at {", 'web' as channel" if channel else ""}
        from range(1, {orders + 1}) numbers(i)
        """,
    )
