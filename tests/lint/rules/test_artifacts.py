"""Rules that read more of dbt's artifacts than the model holds, on what real dbt writes."""

import json
from pathlib import Path

import pytest

from lintage import Settings, findings_of, lint_project
from tests.support import dbt, write

pytestmark = pytest.mark.slow

FILES = {
    "dbt_project.yml": "name: shop\nprofile: shop\non-run-end: '{{ hooked() }}'",
    "profiles.yml": "shop: {target: a, outputs: {a: {type: duckdb, path: shop.duckdb}}}",
    "macros/all.sql": "".join(
        f"{{% macro {name}() %}}select 1{{% endmacro %}}" for name in ("hooked", "idle", "rare")
    ),
    "models/docs.md": "{% docs used %}Used.{% enddocs %}{% docs spare %}Spare.{% enddocs %}",
    "models/users_v1.sql": "select 1 as id, 2 as age",
    "models/pinned.sql": "{{ config(materialized='incremental', on_schema_change='ignore') }}"
    "select id from {{ ref('users', v=1) }}{% if false %}{{ rare() }}{% endif %}",
    "models/floating.sql": "{{ config(materialized='incremental') }}"
    "select id from {{ ref('users') }}",
    "models/off.sql": "{{ config(enabled=false) }} select 1",
    "seeds/large.csv": "id\n1\n",
    "seeds/small.csv": "id\n1\n",
    "models/_models.yml": """\
models:
  - name: users
    description: "{{ doc('used') }} And more."
    versions: [{v: 1, deprecation_date: 2020-01-01}]
    columns: [{name: id, data_tests: [{unique: {config: {enabled: false}}}]}]
  - name: pinned
    columns: [{name: ID, data_tests: [unique, {unique: {name: again}}]}]
  - name: floating
    columns: [{name: id, data_tests: [unique, {unique: {name: b, config: {where: id > 0}}}]}]
  - name: "off"
  - name: gone
""",
}
# What each rule flags, and its settings. The project's other resources are the near misses.
CASES = {
    "code.macro_is_used": ({"idle"}, {}),
    "columns.are_declared": ({"users.age"}, {}),
    "cost.run_is_within_limits": ({"pinned.GB"}, {"max_seconds": 600, "max_gigabytes": 1}),
    "cost.schema_change_is_stated": ({"floating"}, {}),
    "cost.seed_is_small": ({"large.rows"}, {}),
    "governance.deprecation_is_not_overdue": ({"users"}, {}),
    "governance.refs_pin_versions": ({"floating.users"}, {}),
    "keys.key_is_tested": ({"users"}, {}),
    "layout.entries_have_models": ({"shop.gone"}, {}),
    "naming.case_agrees_with_warehouse": ({"small.schema"}, {}),
    "project.doc_blocks_are_used": ({"shop.spare"}, {}),
    "tests.is_not_repeated": ({"pinned.ID"}, {}),
}


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    """DuckDB reports no sizes or bills, so those are added as BigQuery writes them."""
    folder = tmp_path_factory.mktemp("shop")
    write(folder, FILES)
    dbt(folder, "build")
    dbt(folder, "docs", "generate", "--no-compile")
    paths = [Path(folder, "target", name) for name in ("catalog.json", "run_results.json")]
    catalog, run = (json.loads(it.read_text()) for it in paths)
    for name, rows in (("large", 10_001.0), ("small", 10_000.0)):
        catalog["nodes"][f"seed.shop.{name}"]["stats"]["num_rows"] = {"value": rows}
    catalog["nodes"]["seed.shop.small"]["metadata"]["schema"] = "Main"
    for result in run["results"]:
        result["adapter_response"]["bytes_billed"] = 10**9 + result["unique_id"].endswith("pinned")
    for path, document in zip(paths, (catalog, run), strict=True):
        path.write_text(json.dumps(document))
    return folder


@pytest.mark.parametrize("rule", CASES)
def test_each_rule_flags_its_case_alone(shop, rule):
    expected, table = CASES[rule]
    report = lint_project(shop, only=rule, settings=Settings(rules={rule: table}))
    names = ([it.subject.name, it.column or it.key] for it in findings_of(report))
    assert {".".join(filter(None, it)) for it in names} == expected


def test_a_stray_entry_is_pointed_to(shop):
    [found] = findings_of(lint_project(shop, only="layout.entries_have_models"))
    assert (found.file, found.line) == ("models/_models.yml", 11)
