"""The project and warehouse that the files in `files/` were written for."""

from tests.checks.shop import execute
from tests.support import node, write, write_manifest

WAREHOUSE = "duckdb:///shop.duckdb"


def write_project():
    def model(name, folder, **fields):
        return node(name, original_file_path=f"models/{folder}/{name}.sql", schema="main", **fields)

    stated = {"kind": "fact", "rows": "One for each order", "keyed_by": "id"}
    columns = {
        "id": {"name": "id", "description": "The key."},
        "code": {"name": "code"},
        "note": {"name": "note"},
        "email": {"name": "email", "description": "The buyer's address.", "tags": ["gdpr"]},
    }
    nodes = [
        model(
            "orders",
            "clean",
            description="What was bought.",
            meta={"team": "ana@example.com", **stated},
            raw_code="select 1 as id, 'A' as code, '' as note, '' as email, 10 as amount",
            columns=columns,
            tags=["daily"],
        ),
        model("customers", "clean", meta={"team": "Support"}),
        model(
            "report",
            "published",
            description="Sales by customer.",
            parents=["model.shop.orders", "model.shop.customers"],
        ),
        node("regions", "seed", original_file_path="seeds/regions.csv", description="By country."),
        node("audit", package="extras", description="Who ran what."),
    ]
    write(".", {"dbt_project.yml": "name: shop\n", ".github/CODEOWNERS": "* @shop/everyone\n"})
    for entry in nodes:
        if entry["package_name"] == "shop":
            write(".", {entry["original_file_path"]: entry["raw_code"]})
    write_manifest(".", nodes, metadata={"adapter_type": "duckdb"})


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
