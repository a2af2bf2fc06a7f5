"""A project with the faults that no public project in the corpus has, built by real dbt."""

import json

from tests.support import dbt, write

_PADDING = "\n" * 160
_JOINS = "".join(f" join {{{{ ref('view_{n}') }}}} v{n} on v{n}.id = u.id" for n in range(6))
FILES = {
    "dbt_project.yml": "name: shop\nprofile: shop\non-run-start:\n"
    + "".join(f"  - create table {it} as select 1 as id\n" for it in ("users", "orders", "bills")),
    "profiles.yml": "shop: {target: a, outputs: {a: {type: duckdb, path: shop.duckdb}}}",
    "macros/many.sql": f"{{% macro Wide(a, b, c, d, e) %}}coalesce(1){_PADDING}{{% endmacro %}}",
    "macros/many.yml": "macros: [{name: Wide, description: Picks., arguments: [{name: a}]}]",
    "seeds/Codes.csv": "Code,extra\n1,2\n",
    "seeds/raw_small.csv": "id\n1\n",
    "models/view_0.sql": "select id from {{ source('crm', 'users') }}",
    **{f"models/view_{n + 1}.sql": f"select id from {{{{ ref('view_{n}') }}}}" for n in range(5)},
    **{f"models/leaf_{n}.sql": "select id from {{ ref('view_0') }}" for n in range(5)},
    "models/joined.sql": "{{ config(materialized='table') }}"
    f"select u.id from {{{{ source('crm', 'users') }}}} u{_JOINS}{_PADDING}"
    " cross join {{ source('crm', 'orders') }} o",
    "models/direct.sql": "select id from main.users",
    "models/ended.sql": "select 1 as id;",
    "models/growing.sql": "{{ config(materialized='incremental') }} select 1 as id",
    "models/staging/stg_a.sql": "select 1 as id, true as active, current_date as born",
    "models/staging/stg_b.sql": "select id as user_id from {{ ref('stg_a') }}",
    "models/people_vbeta.sql": "select 1 as id",
    "models/floating.sql": "select id from {{ ref('people') }}",
    "models/billed.sql": "select id from {{ source('erp', 'bills') }}",
    "models/staging/erp.yml": "sources: [{name: erp, schema: main, tables: [{name: bills}]}]",
    "models/all.yml": """\
sources:
  - name: crm
    schema: main
    tables: [{name: users}, {name: orders}, {name: again, identifier: users}]
seeds:
  - {name: Codes, columns: [{name: Code}]}
models:
  - name: stg_a
    config: {access: public}
    columns:
      - {name: id}
      - {name: born, data_type: date}
  - {name: people, versions: [{v: beta}]}
exposures:
  - {name: board, type: dashboard, owner: {name: Ana}, depends_on: ["ref('view_1')"]}
  - {name: adrift, type: dashboard, owner: {name: Ana}}
""",
}


def build(folder):
    """DuckDB reports no sizes or bills, so those are added as BigQuery writes them."""
    write(folder, FILES)
    dbt(folder, "build", "--exclude", "ended")
    dbt(folder, "docs", "generate", "--no-compile")
    paths = [folder / "target" / name for name in ("catalog.json", "run_results.json")]
    catalog, run = (json.loads(it.read_text()) for it in paths)
    for name, over in (("Codes", 1), ("raw_small", 0)):
        stats = {"has_stats": True, "num_rows": 10_000 + over, "num_bytes": 1_000_000 + over}
        catalog["nodes"][f"seed.shop.{name}"]["stats"] = {
            key: {"id": key, "label": key, "include": True, "value": it}
            for key, it in stats.items()
        }
    for result in run["results"]:
        over = result["unique_id"] == "model.shop.joined"
        result["execution_time"] = 60 + over
        result["adapter_response"]["bytes_billed"] = 100 * 10**9 + over
    for path, document in zip(paths, (catalog, run), strict=True):
        path.write_text(json.dumps(document))
    return folder / "target"
